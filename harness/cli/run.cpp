#include "harness/cli/commands.h"
#include "harness/cli/mpirun.h"
#include "harness/cli/output.h"
#include "harness/farm/job.h"
#include "harness/farm/world.h"
#include "harness/report/listings.h"
#include "harness/report/report.h"
#include "harness/suite/quantities.h"
#include "harness/support/error.h"
#include "harness/support/files.h"

namespace irfarm::cli {
namespace {

std::optional<double> deadlineOf(const std::string& text) {
  try {
    return text.empty() ? std::nullopt : std::optional(suite::parseDuration(text));
  } catch (const InputError& error) {
    throw InputError(std::string("--deadline: ") + error.what());
  }
}

int printComparisons(const record::Run& run, bool published) {
  const judge::Evidence evidence(run);
  bool incomplete = !published;
  std::string text;
  for (std::uint32_t head = run.subjects.size() > 1 ? 1 : 0; head < run.subjects.size(); ++head) {
    const judge::Comparison comparison = judge::compare({&evidence, 0}, {&evidence, head});
    text += (text.empty() ? "" : "\n\n") + report::textReport(comparison, false);
    incomplete |= comparison.incomplete();
  }
  emit(text);
  return incomplete ? Incomplete : Fine;
}

} // namespace

int run(const RunOptions& options) {
  const farm::JobOptions job{
      .loadPlan =
          [&] {
            const fs::path prefix = ownExecutable().parent_path().parent_path();
            return plan::makePlan(suite::loadSuite(options.suite, prefix), options.selection);
          },
      .store = options.store,
      .resume = options.resume,
      .deadlineSeconds = deadlineOf(options.deadline),
      .isTerminal = joinJob()};
  if (options.dryRun) {
    plan::Plan plan = job.loadPlan();
    plan::recordBinaries(plan);
    if (farm::World().rank() == 0)
      emit(report::planListing(plan.run));
    return Fine;
  }
  if (options.ranks > 1 && !farm::World::isLaunched()) {
    job.loadPlan(); // A mistake in the suite should not wait for MPI to start.
    return runUnderMpirun(options.ranks, options.arguments);
  }
  return farm::runJob(job, printComparisons);
}

} // namespace irfarm::cli
