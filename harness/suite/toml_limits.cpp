#include "harness/suite/toml_limits.h"

#include "harness/suite/limits.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::suite {
namespace {

/// Of the string, in any of TOML's four kinds of quotes, that starts `text`.
std::size_t stringLength(std::string_view text) {
  const char quote = text.front();
  const bool isMultiline = text.starts_with(std::string(3, quote));
  const std::string_view fence = text.substr(0, isMultiline ? 3 : 1);
  std::size_t at = fence.size();
  while (at < text.size() && !text.substr(at).starts_with(fence))
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  // Quotes may end the content, as in """a "b"""".
  return std::min(isMultiline ? text.find_first_not_of(quote, at) : at + 1, text.size());
}

} // namespace

void checkTomlLimits(std::string_view text, Problems& problems) {
  std::size_t parts = 1;
  std::size_t tables = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const char first = rest.front();
    if (first == '.')
      ++parts;
    else if (first == ',' || first == '=' || first == '\n')
      parts = 1;
    tables += first == '.' || rest.starts_with("[[");
    if (parts > limits::keyParts || tables > limits::tables) {
      problems.add(1 + std::ranges::count(text.substr(0, at), '\n'), "",
                   parts > limits::keyParts
                       ? fmt::format("a key has over {} parts between dots", limits::keyParts)
                       : fmt::format("the file has over {} [[tables]] and dots outside quotes",
                                     limits::tables));
      problems.raise();
    }
    at += first == '"' || first == '\'' ? stringLength(rest)
          : first == '#'                ? std::min(rest.find('\n'), rest.size())
                                        : 1;
  }
}

} // namespace irfarm::suite
