#pragma once

#include "harness/farm/crew.h"
#include "harness/farm/dispatcher.h"
#include "harness/store/store.h"

namespace irfarm::farm {

/// Rank 0, during one run: hands out tasks, its own included, and records what comes back.
class Coordinator {
public:
  Coordinator(const plan::Plan& plan, store::OpenRun& open, Resources resources, Crew& crew,
              Progress& progress);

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
  Crew& crew;
  Progress& progress;
  std::vector<measure::Allowance> ranks;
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
