#include "harness/define/generate/generate.h"
#include "harness/base/support/error.h"
#include "harness/base/support/output_file.h"
#include "harness/base/support/text.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/report/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

namespace irfarm::commands {
namespace {

std::string familyListing() {
  std::string text;
  for (const generate::FamilyInfo& family : generate::families()) {
    text += fmt::format("{} (size in {}, {}{})\n", family.name, family.unit, family.suffix,
                        std::string(family.runnable ? ", runnable" : "") +
                            (family.needsIrf ? ", by default for irfarm-compile only" : ""));
    text += report::wrap(family.summary, 4);
    for (const generate::ParamInfo& param : family.params)
      text += report::wrap(fmt::format("{}={} ({}): {}", param.name, param.defaultValue,
                                       generate::allowedValues(param), param.help),
                           6);
  }
  return text;
}

generate::ShardSpec requestOf(const GenerateOptions& options) {
  if (options.family.empty())
    throw InputError("name a family; `irfarm generate --list` shows them");
  generate::ShardSpec request{.family = generate::family(options.family).name,
                              .seed = options.seed};
  if (!options.size)
    throw InputError("--size is required");
  request.size = *options.size;
  const auto parts = split(options.shard, '/');
  const auto shard = parseNumber<std::uint32_t>(parts.front());
  const auto shards = parseNumber<std::uint32_t>(parts.back());
  if (parts.size() != 2 || !shard || !shards)
    throw InputError(fmt::format("--shard: '{}' is not I/K, such as 0/4", options.shard));
  std::tie(request.shard, request.shards) = std::pair(*shard, *shards);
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
  const generate::ShardSpec request = requestOf(options);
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

} // namespace irfarm::commands
