#include "harness/generate/generate.h"
#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/report/table.h"
#include "harness/support/error.h"
#include "harness/support/files.h"
#include "harness/support/output_file.h"
#include "harness/support/text.h"

#include <charconv>
#include <fmt/format.h>
#include <unistd.h>

namespace irfarm::cli {
namespace {

std::string familyListing() {
  std::string text;
  for (const generate::FamilyInfo& family : generate::families()) {
    text += fmt::format("{} (size in {}, {}{})\n", family.name, family.unit, family.suffix,
                        std::string(family.runnable ? ", runnable" : "") +
                            (family.needsIrf ? ", for irfarm-compile only" : ""));
    text += report::wrap(family.summary, 4);
    for (const generate::ParamInfo& param : family.params)
      text += report::wrap(fmt::format("{}={} ({}): {}", param.name, param.defaultValue,
                                       generate::allowedValues(param), param.help),
                           6);
  }
  return text;
}

bool parseWhole(std::string_view text, std::uint32_t& value) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end();
}

generate::Request requestOf(const GenerateOptions& options) {
  if (options.family.empty())
    throw InputError("name a family; `irfarm generate --list` shows them");
  generate::Request request{.family = generate::family(options.family).name, .seed = options.seed};
  if (!options.size)
    throw InputError("--size is required");
  request.size = *options.size;
  const auto parts = split(options.shard, '/');
  if (parts.size() != 2 || !parseWhole(parts[0], request.shard) ||
      !parseWhole(parts[1], request.shards))
    throw InputError(fmt::format("--shard: '{}' is not I/K, such as 0/4", options.shard));
  for (const std::string& param : options.params) {
    const std::size_t equals = param.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("--param: '{}' is not KEY=VALUE", param));
    request.params[param.substr(0, equals)] = param.substr(equals + 1);
  }
  generate::validate(request);
  return request;
}

} // namespace

int generate(const GenerateOptions& options) {
  if (options.list) {
    emit(familyListing());
    return Fine;
  }
  const generate::Request request = requestOf(options);
  if (!options.reference.empty())
    generate::writeReference(request, options.reference);
  if (options.output.empty() || options.output == "-") {
    generate::emit(request, STDOUT_FILENO);
  } else {
    OutputFile output(options.output);
    generate::emit(request, output.descriptor());
    output.finish();
  }
  return Fine;
}

} // namespace irfarm::cli
