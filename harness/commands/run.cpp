#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/commands/job.h"
#include "harness/commands/output.h"
#include "harness/define/plan/programs.h"
#include "harness/lab/farm/duration.h"
#include "harness/report/listings.h"
#include "harness/report/report.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace irfarm::commands {
namespace {

void requireInstalled(const plan::Experiment& experiment) {
  if (const auto missing = plan::findUninstalled(experiment))
    throw InputError("there is no " + *missing + " until a revision is built: give --rev");
}

std::string durationText(const farm::Duration& duration, std::uint32_t ranks) {
  std::string text;
  if (duration.seconds > 0)
    text = fmt::format(
        "It should take about {} on {}, going by {}, and longer where a verdict stays open. ",
        formatSeconds(duration.seconds / ranks), countOf(ranks, "rank"),
        duration.tried > 0 ? countOf(duration.tried, "trial execution") : "its last run");
  if (!duration.unknown.empty())
    text += fmt::format("No time is known for {} until a run is stored.",
                        fmt::join(duration.unknown, ", "));
  return report::wrap(std::string(trim(text)));
}

int printPlan(const RunOptions& options) {
  const suite::Suite suite = loadSuite(options);
  plan::ExperimentSpec spec{options.selection};
  std::string builds;
  if (!options.revisions.empty()) {
    git::Repository repository = build::openRepository(suite);
    repository.leaveOut(options.store);
    build::Builder builder(suite);
    std::set<std::string> missing;
    for (const git::Revision& revision : resolveAll(repository, options.revisions)) {
      const build::Slot slot = builder.reserve(revision.commit);
      spec.installs.push_back(farm::installOf(revision, slot));
      if (!builder.isBuilt(slot))
        missing.insert(slot.key);
    }
    builds = "Revisions that are not in the cache: " + std::to_string(missing.size()) + ".\n";
  }
  plan::Experiment experiment = plan::makeExperiment(suite, spec);
  if (spec.installs.empty()) {
    if (suite.build)
      requireInstalled(experiment);
    plan::recordBinaries(experiment);
  }
  if (farm::World().rank() != 0)
    return Fine;
  emit(report::planListing(experiment.run) + builds);
  emit(durationText(farm::estimateDuration(experiment, store::Store(options.store, warn),
                                           spec.installs.empty() && !farm::World::isLaunched()),
                    std::max(options.ranks, 1U)));
  return Fine;
}

int printComparisons(const farm::Measured& measured) {
  const model::Run& run = measured.run;
  const judge::Evidence evidence(run);
  std::vector<std::uint32_t> heads = model::headsOf(run);
  for (std::uint32_t index = 0; index < run.subjects.size(); ++index)
    if (!run.subjects[index].isBuilt())
      heads.push_back(index);
  bool incomplete = !measured.isPublished;
  std::string text;
  for (const std::uint32_t head : heads) {
    const std::uint32_t base = run.subjects.front().isBuilt() ? 0 : head;
    const judge::Comparison comparison = judge::compare({&evidence, base}, {&evidence, head});
    text += (text.empty() ? "" : "\n\n") + report::textReport(comparison, styleFor());
    incomplete |= comparison.incomplete();
  }
  emit(text);
  return incomplete ? Incomplete : Fine;
}

} // namespace

int run(const RunOptions& options) {
  if (options.dryRun)
    return printPlan(options);
  return runJob(options, [&](farm::Farm& farm) {
    plan::ExperimentSpec spec{.selection = options.selection, .explain = plan::Explain::Findings};
    if (!options.revisions.empty())
      spec.installs = farm.build(resolveAll(farm.repository(), options.revisions));
    else if (farm.suite().build)
      requireInstalled(plan::makeExperiment(farm.suite(), spec));
    return printComparisons(farm.measure(std::move(spec), options.resume ? farm::Reuse::Unfinished
                                                                         : farm::Reuse::Nothing));
  });
}

} // namespace irfarm::commands
