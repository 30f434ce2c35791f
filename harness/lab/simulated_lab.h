#pragma once

// A made-up repository and farm, whose samples have the recorded noise. For tests and benchmarks.

#include "harness/base/support/random.h"
#include "harness/lab/lab.h"

#include <map>
#include <set>

namespace irfarm::lab {

/// What a commit does. It stays the same when the commit is rebased.
struct Patch {
  enum class Kind { Harmless, Slows, Reverts, BreaksCase, MendsCase, BreaksBuild, MendsBuild };

  Kind kind = Kind::Harmless;
  std::size_t workload = 0;
  double factor = 1;
};

class SimulatedLab final : public git::Graph, public Lab {
public:
  static constexpr std::size_t workloadCount = 3;

  struct Node {
    git::Commit commit;
    std::size_t patch = 0; ///< An index into `patches`. That of a merge is its branch's.
    std::array<double, workloadCount> costs{1, 1, 1};
    std::array<bool, workloadCount> fails{};
    bool builds = true;
    bool isGone = false; ///< From the repository.
    bool isCached = false;
  };

  explicit SimulatedLab(Random random);

  /// On a branch that is merged at once, if `isMerged`.
  void commit(const Patch& patch, bool isMerged = false);
  /// Gives the last few commits new hashes, and may lose the old ones.
  void rebase(std::size_t count, bool losesOld);
  /// The patches that `last` has and `first` lacks, lost commits included.
  std::set<std::size_t> patchesBetween(const std::string& first, const std::string& last) const;

  std::optional<git::Commit> find(const std::string& name) const override;
  std::vector<git::Commit> between(const std::string& first,
                                   const std::string& last) const override;
  bool isAncestor(const std::string& older, const std::string& newer) const override;
  std::optional<git::Commit> mergeBase(const std::string& left,
                                       const std::string& right) const override;

  std::string variant() const override { return ""; }
  std::size_t width() const override { return 2; }
  void say(const std::string&) override {}
  std::shared_ptr<const model::Run> measure(const std::vector<git::Commit>& commits,
                                            const Request& request) override;
  std::map<std::string, Node> nodes;
  std::vector<Patch> patches;
  std::string head;
  std::array<std::string, workloadCount> names{"a", "b", "c"};
  std::vector<std::string> ownSubjects; ///< The commits that stand for the suite's own.
  double secondsPerRun = 0;
  std::vector<Request> requests; ///< All so far.

  // What goes wrong tonight.
  double speed = 1;
  std::uint64_t oldestBuildable = 0; ///< A depth, under today's toolchain.
  std::string failingCommit;         ///< Every case of it fails.
  double flakeChance = 0;            ///< That one run's head fails a case.
  int runsUntilKilled = -1;

private:
  std::string add(std::vector<std::string> parents, std::size_t patch);

  Random random;
};

} // namespace irfarm::lab
