#include "harness/define/suite/problems.h"

#include "harness/base/support/text.h"
#include "harness/define/suite/limits.h"

#include <fmt/format.h>
#include <vector>

namespace irfarm::suite {
namespace {

/// A message may quote text of any length, and its advice comes last.
std::string shortened(std::string text) {
  constexpr std::size_t keptAtEachEnd = 1000;
  if (text.size() > 3 * keptAtEachEnd)
    text.replace(keptAtEachEnd, text.size() - (2 * keptAtEachEnd), " … ");
  return text;
}

} // namespace

void Problems::add(std::uint32_t line, std::string_view key, std::string_view message) {
  found.emplace(line, shortened(fmt::format("{}{}{}", key, key.empty() ? "" : ": ", message)));
  if (++added == limits::problems)
    raise();
}

void Problems::raise() const {
  constexpr std::size_t maxShown = 20;
  std::vector<std::string> lines;
  for (const auto& [line, message] : found)
    if (lines.size() < maxShown)
      lines.push_back(printable(fmt::format("{}:{}: {}", file, line, message)));
  if (added >= limits::problems)
    lines.push_back(fmt::format("checking stopped after {} errors", added));
  else if (found.size() > maxShown)
    lines.push_back("and " + countOf(found.size() - maxShown, "more error"));
  throw Raised(fmt::to_string(fmt::join(lines, "\n")));
}

} // namespace irfarm::suite
