#include "harness/commands/stored_case.h"

#include "harness/base/support/error.h"
#include "harness/commands/job.h"
#include "harness/lab/git/repository.h"

#include <fmt/format.h>

namespace irfarm::commands {

void narrow(judge::Comparison& comparison, const std::vector<std::string>& only) {
  if (only.empty())
    return;
  for (const std::string& glob : only)
    if (std::ranges::none_of(comparison.rows,
                             [&](const judge::Row& row) { return row.matches(glob); }))
      throw InputError(fmt::format("--only '{}' matches no case of {} against {}", glob,
                                   comparison.head, comparison.base));
  for (std::vector<judge::Row>* rows : {&comparison.rows, &comparison.unjudged, &comparison.totals})
    std::erase_if(*rows, [&](const judge::Row& row) { return !row.matches(only); });
  std::erase_if(comparison.scaling, [&](const judge::ScalingRow& row) {
    return std::ranges::count(comparison.rows, row.workload, &judge::Row::workload) == 0;
  });
}

RunOptions jobOf(const judge::Comparison& comparison, const std::string& store) {
  if (comparison.suitePath.empty())
    throw InputError(
        "that takes the suite file that measured them, and these came from `ab` or an import");
  RunOptions job{{.suite = comparison.suitePath, .store = store}};
  const auto addOnce = [](std::vector<std::string>& names, const std::string& name) {
    if (!name.empty() && std::ranges::count(names, name) == 0)
      names.push_back(name);
  };
  for (const model::Subject& subject : comparison.subjects) {
    addOnce(job.selection.subjects, subject.commit.empty() ? subject.name : subject.variant);
    if (!subject.commit.empty())
      addOnce(job.revisions, subject.depth > 0 ? subject.commit : std::string(git::worktreeName));
  }
  return job;
}

void measureAgain(const RunOptions& job, plan::Explain explain, farm::Reuse reuse) {
  runJob(job, [&](farm::Farm& farm) {
    plan::ExperimentSpec spec{.selection = job.selection, .explain = explain};
    if (!job.revisions.empty())
      spec.installs = farm.build(resolveAll(farm.repository(), job.revisions));
    farm.measureWhole(std::move(spec), reuse);
    return Fine;
  });
}

} // namespace irfarm::commands
