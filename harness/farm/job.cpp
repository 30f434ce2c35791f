#include "harness/farm/job.h"

#include "harness/farm/stop_signal.h"

namespace irfarm::farm {

int runJob(const JobOptions& options, const std::function<int(Farm&)>& lead) {
  const auto started = std::chrono::steady_clock::now();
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
