#include "harness/suite/problems.h"

#include "harness/support/error.h"
#include "harness/support/text.h"

#include <fmt/format.h>
#include <vector>

namespace irfarm::suite {

void Problems::add(std::uint32_t line, std::string_view key, std::string_view message) {
  found.emplace(line, key.empty() ? std::string(message) : fmt::format("{}: {}", key, message));
}

void Problems::raise() const {
  constexpr std::size_t maxShown = 20;
  std::vector<std::string> lines;
  for (const auto& [line, message] : found)
    if (lines.size() < maxShown)
      lines.push_back(printable(fmt::format("{}:{}: {}", file, line, message)));
  if (found.size() > maxShown)
    lines.push_back("and " + countOf(found.size() - maxShown, "more error"));
  throw InputError(fmt::to_string(fmt::join(lines, "\n")));
}

} // namespace irfarm::suite
