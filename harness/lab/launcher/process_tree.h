#pragma once

#include <sys/types.h>
#include <unordered_set>
#include <vector>

namespace irfarm::launcher {

/// The living descendants of this process, found through /proc. In a subreaper none can leave that
/// set, whatever it does with sessions and process groups.
class ProcessTree {
public:
  struct TreeUsage {
    std::vector<pid_t> members;
    double cpuSeconds = 0;   ///< Theirs, and that of the children they waited for.
    double largestBytes = 0; ///< The resident memory of the largest.
    /// What the others hold beyond it. Files that they map are left out, as they are mostly shared.
    double otherBytes = 0;
    std::size_t runnableThreads = 0; ///< If they were to be counted.
  };

  TreeUsage count(bool countsThreads = false);
  /// The resident memory of those processes, without the system's shared libraries.
  static double privateBytes(const TreeUsage& treeUsage);
  /// Call before a subject starts, so that its first count is as quick as the later ones.
  void prepare();

private:
  /// Seen in the last count and not ours, so not worth reading again.
  std::unordered_set<pid_t> strangers;
  double lastCount = 0;
};

} // namespace irfarm::launcher
