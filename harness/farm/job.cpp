#include "harness/farm/job.h"

#include "harness/farm/stop_signal.h"
#include "harness/support/error.h"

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

int runJob(const JobOptions& options, const std::function<int(Farm&)>& lead) {
  const auto started = std::chrono::steady_clock::now();
  enterScratch();
  measure::Workbench bench(launcher::installedLauncher(), watchForStop());
  World world;
  if (world.rank() != 0) {
    Worker worker(bench, options.loadSuite);
    serveCoordinator(world, worker);
    return 0;
  }

  suite::Suite suite;
  Worker worker(bench, [&] { return suite; });
  Progress progress(options.isTerminal);
  Crew crew(world, worker, progress, started, options.deadlineSeconds);
  suite = options.loadSuite();
  worker.start();
  Farm farm(suite, options.selection, options.store, crew, progress);
  return lead(farm);
}

} // namespace irfarm::farm
