#include "harness/lab/measure/environment.h"

#include <algorithm>

namespace irfarm::measure {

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

bool isPadded(const fs::path& process) {
  return tryReadFile(process / "environ").value_or("").find("IRFARM_PAD=") != std::string::npos;
}

} // namespace irfarm::measure
