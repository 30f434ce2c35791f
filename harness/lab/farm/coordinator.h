#pragma once

#include "harness/lab/farm/dispatcher.h"
#include "harness/lab/farm/rank_pool.h"
#include "harness/store/store.h"

namespace irfarm::farm {

/// Rank 0, during one run: hands out tasks, its own included, and records what comes back.
class Coordinator {
public:
  Coordinator(const plan::Experiment& experiment, store::OpenRun& open, Resources resources,
              RankPool& rankPool, Progress& progress);

  /// Samples until every case is settled, and returns nothing, or until the job must stop, and
  /// returns why.
  std::optional<std::string> sample();

private:
  /// The clock of the leases, which stands still while the job is suspended.
  double workingSeconds();
  void handOut();
  /// Waits a moment for answers, and acts on them. False if none came.
  bool receive();
  void record(std::uint32_t rank, measure::TaskResult result);

  store::OpenRun& open;
  RankPool& rankPool;
  Progress& progress;
  std::vector<measure::NodeShare> ranks;
  std::vector<std::optional<std::uint32_t>> machines; ///< Each rank's, as an index in the run.
  judge::Evidence evidence;
  Dispatcher dispatcher;
  std::set<std::pair<std::uint32_t, std::string>> binaries; ///< The run's, by subject and path.
  double lastAwake = 0;
  double suspendedSeconds = 0;
  bool hasWaitedForCores = false;
  bool canRecord = true;
};

} // namespace irfarm::farm
