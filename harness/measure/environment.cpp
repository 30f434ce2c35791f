#include "harness/measure/environment.h"

#include <algorithm>
#include <array>
#include <unistd.h>

namespace irfarm::measure {

Environment inheritedEnvironment() {
  constexpr std::array hidden{"OMPI_", "PMIX_", "PMI_", "ORTE_", "PRTE_", "IRFARM_PAD="};
  Environment environment;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos &&
        std::ranges::none_of(hidden, [&](const char* start) { return text.starts_with(start); }))
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::vector<std::string> listEnvironment(const Environment& inherited, Environment additions) {
  additions.insert(inherited.begin(), inherited.end());
  std::vector<std::string> entries;
  entries.reserve(additions.size() + 1);
  for (const auto& [name, value] : additions)
    entries.emplace_back(name).append("=").append(value);
  return entries;
}

void padAlike(std::vector<std::string>& left, std::vector<std::string>& right) {
  const auto bytesOf = [](const std::vector<std::string>& entries) {
    std::size_t bytes = 0;
    for (const std::string& entry : entries)
      bytes += entry.size() + 1;
    return bytes;
  };
  const std::size_t longer = std::max(bytesOf(left), bytesOf(right));
  for (std::vector<std::string>* entries : {&left, &right})
    entries->push_back("IRFARM_PAD=" + std::string(longer - bytesOf(*entries), 'x'));
}

} // namespace irfarm::measure
