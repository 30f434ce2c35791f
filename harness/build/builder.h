#pragma once

#include "harness/build/claims.h"
#include "harness/git/repository.h"
#include "harness/launcher/launcher.h"
#include "harness/suite/suite.h"

namespace irfarm::build {

/// The repository that the suite's `[build]` names. For a URL that is a mirror in the cache, which
/// is cloned on first use. Throws InputError, also if the suite has no `[build]`.
git::Repository openRepository(const suite::Suite& suite);

/// One commit's place in the cache. While a Slot exists in any job, that place is not evicted.
struct Slot {
  std::string key; ///< Of the commit, the build's settings and the toolchain.
  fs::path prefix; ///< All of one cache have equal length.
  Claim pin;
};

/// A build for some rank to do.
struct Order {
  std::string key;
  std::string commit;
  std::vector<std::uint32_t> cores; ///< Their number is `{jobs}`.
};

struct Outcome {
  std::string error; ///< Why the commit did not build, as "exited with status 2". Empty if it did.
  std::string log;   ///< After an error, the end of the build's output.
  bool wasCached = false; ///< Another job built it meanwhile.
};

/// Builds a suite's revisions into the cache. Any number of ranks and jobs may share one cache.
class Builder {
public:
  /// Throws as openRepository does.
  explicit Builder(const suite::Suite& suite);

  /// Holds a commit's place, whether or not it has been built. Rank 0 does so before it orders.
  Slot reserve(const git::Commit& commit);
  bool isBuilt(const Slot& slot) const;

  /// Whether builds share one folder, and so must take turns.
  bool isIncremental() const;

  /// Checks out, builds through `launcher` and publishes, then evicts what passes the size limit.
  /// Throws launcher::Interrupted once `cancelFd` is readable, and another std::exception for what
  /// is no commit's fault, such as a full disk.
  Outcome build(const Order& order, launcher::Launcher& launcher, int cancelFd);

  /// The same bytes as a built slot, in files of their own, for a control.
  Slot copy(const Slot& original);

  /// The whole output of the latest build of `key`, whether or not it succeeded.
  fs::path logFile(const std::string& key) const;

private:
  class State;
  std::shared_ptr<State> state;
};

} // namespace irfarm::build
