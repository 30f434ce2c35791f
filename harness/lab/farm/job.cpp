#include "harness/lab/farm/job.h"

#include "harness/base/support/error.h"
#include "harness/lab/farm/stop_signal.h"

#include <fmt/format.h>

namespace irfarm::farm {

namespace {

/// A launcher replaces a TMPDIR that a node lacks with /tmp, so a job names its scratch apart.
void enterScratch() {
  const char* folder = std::getenv("IRFARM_SCRATCH");
  if (!folder || *folder == '\0')
    return;
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw InputError(fmt::format("{} cannot make the scratch folder {}: {}", measure::hostName(),
                                 folder, error.message()));
  ::setenv("TMPDIR", folder, 1);
}

} // namespace

int runJob(const JobSettings& options, const std::function<int(Farm&)>& lead) {
  const auto started = std::chrono::steady_clock::now();
  enterScratch();
  measure::Workspace workspace(launcher::installedLauncher(), watchForStop());
  World world;
  Worker worker(workspace);
  if (world.rank() != 0) {
    serveCoordinator(world, worker);
    return 0;
  }
  Progress progress(options.isTerminal);
  RankPool rankPool(world, worker, progress, started, options.deadlineSeconds);
  Farm farm(options.loadSuite(), options.selection, options.store, rankPool, progress,
            options.explains);
  return lead(farm);
}

} // namespace irfarm::farm
