#include "harness/inquire/shrink/generated.h"

#include "harness/base/support/bounded_file.h"
#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/inquire/shrink/tuning.h"

#include <sys/mman.h>
#include <unistd.h>

namespace irfarm::shrink {
namespace {

using generate::ShardSpec;

/// The reverse of the generator's own first line. What is malformed then fails to match the text.
std::optional<ShardSpec> parseOrigin(std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  if (words.size() < 4 || words[1] != "irfarm" || words[2] != "generate")
    return std::nullopt;
  ShardSpec request{.family = std::string(words[3])};
  for (std::size_t index = 4; index + 1 < words.size(); index += 2) {
    const std::string_view option = words[index];
    const auto parts = split(words[index + 1], option == "--shard" ? '/' : '=');
    if (option == "--size") {
      request.size = parseNumber<std::uint64_t>(parts.front()).value_or(0);
    } else if (option == "--seed") {
      request.seed = parseNumber<std::uint64_t>(parts.front()).value_or(0);
    } else if (option == "--shard") {
      request.shard = parseNumber<std::uint32_t>(parts.front()).value_or(0);
      request.shards = parseNumber<std::uint32_t>(parts.back()).value_or(0);
    } else {
      request.params[std::string(parts.front())] = parts.back();
    }
  }
  return request;
}

/// Halves `value` while `accepts` does, and then bisects, as finely as noise allows.
void lower(std::uint64_t value, std::uint64_t least,
           const std::function<bool(std::uint64_t)>& accepts) {
  while (least < value && value - least >= value / tuning::finestPart) {
    const std::uint64_t middle = least + ((value - least) / 2);
    if (accepts(middle))
      value = middle;
    else
      least = middle + 1;
  }
}

bool improves(Search& search, const ShardSpec& request) {
  const std::optional<std::string> text = generateText(request, search.best().text.size());
  return text && search.improve(*text);
}

} // namespace

std::optional<std::string> generateText(const ShardSpec& request, std::size_t maxBytes) {
  const Descriptor file(::memfd_create("generated", MFD_CLOEXEC));
  if (!file)
    throwErrno("cannot make a file for a generated input");
  try {
    generate::emit(request, file.get(), [&] {
      if (std::cmp_greater(::lseek(file.get(), 0, SEEK_CUR), maxBytes))
        throw InputError("too large");
    });
    ::lseek(file.get(), 0, SEEK_SET);
    return readBounded(file.get(), request.family, maxBytes, "a candidate");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<ShardSpec> originOf(const std::string& text) {
  const auto request = parseOrigin(std::string_view(text).substr(0, text.find('\n')));
  return request && generateText(*request, text.size()) == text ? request : std::nullopt;
}

void lowerSize(Search& search) {
  ShardSpec request = originOf(search.best().text).value();
  lower(request.size, 1, [&](std::uint64_t size) {
    request.size = size;
    return improves(search, request);
  });
}

void lowerParameters(Search& search) {
  ShardSpec request = originOf(search.best().text).value();
  for (const generate::ParamInfo& param : generate::family(request.family).params) {
    const auto accepts = [&](const std::string& value) {
      ShardSpec next = request;
      next.params[param.name] = value;
      const bool isBetter = improves(search, next);
      if (isBetter)
        request = next;
      return isBetter;
    };
    for (const std::string& choice : param.choices)
      accepts(choice);
    if (param.choices.empty() && !param.isText && !accepts(std::to_string(param.min)))
      lower(parseNumber<std::uint64_t>(request.params.at(param.name)).value_or(0), param.min,
            [&](std::uint64_t value) { return accepts(std::to_string(value)); });
  }
}

} // namespace irfarm::shrink
