#pragma once

#include <sys/types.h>
#include <unordered_set>
#include <vector>

namespace irfarm::launcher {

/// The living descendants of this process, found through /proc. In a subreaper none can leave that
/// set, whatever it does with sessions and process groups.
class ProcessTree {
public:
  struct Census {
    std::vector<pid_t> members;
    double cpuSeconds = 0; ///< Theirs, and that of the children they waited for.
    double residentBytes = 0;
  };

  Census count();

private:
  /// Seen in the last count and not ours, so not worth reading again.
  std::unordered_set<pid_t> strangers;
};

} // namespace irfarm::launcher
