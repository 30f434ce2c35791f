#include "harness/farm/job.h"

#include "harness/farm/coordinator.h"
#include "harness/farm/methods.h"
#include "harness/farm/stop_signal.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::farm {
namespace {

std::vector<measure::Allowance> allowancesOf(Crew& crew, const plan::Plan& plan,
                                             measure::Workbench& bench) {
  std::vector<measure::Allowance> allowances{surveyFor(plan, bench)};
  std::vector<Hello> hellos = crew.greet();
  for (std::size_t rank = 1; rank < hellos.size(); ++rank) {
    Hello& hello = hellos[rank];
    if (hello.error.empty() && hello.fingerprint != plan.run.header.fingerprint)
      hello.error = "it sees another suite or other files than rank 0 does";
    if (!hello.error.empty())
      throw InputError(
          fmt::format("rank {} on {}: {}", rank, hello.allowance.machine.host, hello.error));
    allowances.push_back(std::move(hello.allowance));
  }
  return allowances;
}

store::OpenRun openRun(const JobOptions& options, const record::Run& plan, Progress& progress) {
  const store::Store store(options.store, [&](const std::string& text) { progress.say(text); });
  if (options.resume) {
    if (std::optional<store::OpenRun> open = store.resume(plan.header.fingerprint)) {
      progress.say(fmt::format("resuming run {}, which has {}", open->run().header.id,
                               countOf(open->run().samples.size(), "sample")));
      return std::move(*open);
    }
    progress.say("no unfinished run has this suite and these subjects, so a new one starts");
  }
  return store.start(plan);
}

bool publish(store::OpenRun& open, const std::optional<std::string>& stopReason,
             Progress& progress) {
  if (stopReason)
    progress.say(fmt::format("stopped early: {}. Continue with --resume", *stopReason));
  try {
    progress.say("wrote " + open.publish(!stopReason).string());
    return true;
  } catch (const std::exception& error) {
    progress.say(fmt::format("{}. The journal keeps the samples, and --resume publishes them",
                             error.what()));
    return false;
  }
}

} // namespace

int runJob(const JobOptions& options, const std::function<int(const record::Run&, bool)>& report) {
  const auto started = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  };
  measure::Workbench bench(launcher::installedLauncher(), watchForStop());
  World world;
  if (world.rank() != 0) {
    serveCoordinator(world, bench, options.loadPlan);
    return 0;
  }

  Crew crew(world);
  Progress progress(options.isTerminal);
  plan::Plan plan = options.loadPlan();
  std::vector<measure::Allowance> ranks = allowancesOf(crew, plan, bench);
  chooseTargets(plan, ranks, progress);
  const Resources resources(std::move(ranks));
  requireRoom(plan, resources);
  plan::recordBinaries(plan);
  chooseCounters(plan.run, resources.allowances(), progress);
  store::OpenRun open = openRun(options, plan.run, progress);
  progress.say(fmt::format("run {}: {} on {}", open.run().header.id,
                           countOf(plan.run.subjects.size(), "subject"),
                           countOf(world.size(), "rank")));
  if (resources.width() < world.size())
    progress.say(fmt::format("samples never share a core, so {} of the ranks measure at a time",
                             resources.width()));

  Coordinator coordinator(plan, open, resources, crew, bench, progress);
  const bool published =
      publish(open, coordinator.sample(elapsed, options.deadlineSeconds), progress);
  return report(open.run(), published);
}

} // namespace irfarm::farm
