#include "harness/cli/job.h"
#include "harness/cli/output.h"
#include "harness/plan/programs.h"
#include "harness/report/listings.h"
#include "harness/report/report.h"
#include "harness/support/error.h"

#include <algorithm>
#include <set>

namespace irfarm::cli {
namespace {

void requireInstalled(const plan::Plan& plan) {
  if (const auto missing = plan::findUninstalled(plan))
    throw InputError("there is no " + *missing + " until a revision is built: give --rev");
}

int printPlan(const RunOptions& options) {
  const suite::Suite suite = loadSuite(options);
  plan::Recipe recipe{options.selection};
  std::string builds;
  if (!options.revisions.empty()) {
    git::Repository repository = build::openRepository(suite);
    repository.leaveOut(options.store);
    build::Builder builder(suite);
    std::set<std::string> missing;
    for (const git::Revision& revision : resolveAll(repository, options.revisions)) {
      const build::Slot slot = builder.reserve(revision.commit);
      recipe.installs.push_back(farm::installOf(revision, slot));
      if (!builder.isBuilt(slot))
        missing.insert(slot.key);
    }
    builds = "Revisions that are not in the cache: " + std::to_string(missing.size()) + ".\n";
  }
  plan::Plan plan = plan::makePlan(suite, recipe);
  if (recipe.installs.empty()) {
    if (plan.suite.build)
      requireInstalled(plan);
    plan::recordBinaries(plan);
  }
  if (farm::World().rank() == 0)
    emit(report::planListing(plan.run) + builds);
  return Fine;
}

int printComparisons(const farm::Measured& measured) {
  const record::Run& run = measured.run;
  const judge::Evidence evidence(run);
  std::vector<std::uint32_t> heads = record::headsOf(run);
  for (std::uint32_t index = 0; index < run.subjects.size(); ++index)
    if (!run.subjects[index].isBuilt())
      heads.push_back(index);
  bool incomplete = !measured.isPublished;
  std::string text;
  for (const std::uint32_t head : heads) {
    const std::uint32_t base = run.subjects.front().isBuilt() ? 0 : head;
    const judge::Comparison comparison = judge::compare({&evidence, base}, {&evidence, head});
    text += (text.empty() ? "" : "\n\n") + report::textReport(comparison, false);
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
    plan::Recipe recipe{options.selection};
    if (!options.revisions.empty())
      recipe.installs = farm.build(resolveAll(farm.repository(), options.revisions));
    else if (farm.suite().build)
      requireInstalled(plan::makePlan(farm.suite(), recipe));
    return printComparisons(farm.measure(std::move(recipe), options.resume ? farm::Reuse::Unfinished
                                                                           : farm::Reuse::Nothing));
  });
}

} // namespace irfarm::cli
