#pragma once

// A commit becomes a subject by being built with the suite's [build] command into a *cache* that
// jobs share. An entry is known by a *key*: a hash of the commit, the build's settings and
// toolchain, and the files outside the checkout that builds were seen to read.

#include "harness/base/support/claims.h"
#include "harness/define/suite/suite.h"
#include "harness/lab/git/repository.h"
#include "harness/lab/launcher/launcher.h"

namespace irfarm::build {

/// The repository that the suite's `[build]` names. For a URL that is a mirror in the cache, which
/// is cloned on first use. Throws InputError, also if the suite has no `[build]`.
git::Repository openRepository(const suite::Suite& suite);

/// One commit's place in the cache. While a Slot exists in any job, that place is not evicted.
struct Slot {
  std::string key; ///< Of the commit, the recipe and the generation of its conditions.
  fs::path prefix; ///< All of one cache have equal length.
  Claim pin;
};

/// A build for some rank to do.
struct Order {
  std::string key;
  std::string commit;
  std::vector<std::uint32_t> cores;     ///< Their number is `{jobs}`.
  std::string generation;               ///< See build_inputs.h.
  std::vector<std::string> environment; ///< As NAME=VALUE, so that all ranks build with one.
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
  /// Without its cores.
  Order orderFor(const Slot& slot, const std::string& commit) const;

  /// Looks again at the files that builds have used. If one has changed it says which, and slots
  /// must be reserved anew.
  std::optional<std::string> recheck();
  /// The same, if a build made now could not be shown to be like those in the cache.
  std::optional<std::string> recheckBeforeBuilding();

  /// Downloads what building those commits would, for nodes that have no network.
  void prefetch(const std::vector<std::string>& commits);

  /// Whether builds share one folder, and so must take turns.
  bool isIncremental() const;

  /// Checks out, builds through `launcher` and publishes, then evicts what passes the size limit.
  /// Throws Interrupted once `cancelFd` is readable, and another std::exception for what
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
