#include "harness/base/support/text.h"
#include "harness/commands/job.h"
#include "harness/commands/output.h"
#include "harness/commands/stored_case.h"
#include "harness/report/causes.h"
#include "harness/report/html/pages.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"

namespace irfarm::commands {
namespace {

using judge::Comparison;

/// The cases and ladders that want a profile and have none. With `all`, so does any case.
std::vector<std::string> unprofiledIn(const Comparison& comparison, bool all) {
  const auto isTime = [](const model::Series& series) { return series.metric->isChoice; };
  std::set<std::string> done;
  for (const auto& [what, explanation] : report::explanationsIn(comparison, true))
    done.insert(explanation->tree->label);
  std::set<std::string> workloadsDone;
  for (const judge::Row& row : comparison.rows)
    if (done.contains(row.label()))
      workloadsDone.insert(row.workload);

  std::set<std::string> names;
  for (const std::vector<judge::Row>* rows : {&comparison.rows, &comparison.totals})
    for (const judge::Row& row : *rows)
      if (isTime(*row.series) && !judge::isBroken(row) && !row.explanation &&
          !workloadsDone.contains(row.workload) &&
          (all ? !row.isSum() : row.verdict == stats::Verdict::Regressed && !row.workload.empty()))
        names.insert(all || !row.file.empty() ? row.name() : row.workload);
  for (const judge::ScalingRow& row : comparison.scaling)
    if (!all && row.superlinear && isTime(*row.series) && !workloadsDone.contains(row.workload))
      names.insert(row.workload);
  return {names.begin(), names.end()};
}

/// A run's file never changes, so they are measured again, in a run of their own.
void profile(const Comparison& comparison, const ExplainOptions& options,
             std::vector<std::string> names) {
  RunOptions job = jobOf(comparison, options.store);
  job.selection.named = std::move(names);
  measureAgain(job, options.only.empty() ? plan::Explain::Findings : plan::Explain::Everything,
               farm::Reuse::Nothing);
}

std::string reportOf(const gate::Answer& answer, const ExplainOptions& options) {
  const Comparison& comparison = answer.comparison;
  if (options.format == "json")
    return report::jsonReport({&comparison, 1});
  if (options.format == "html")
    return html::comparisonPage(comparison, answer.sides);
  if (options.format == "folded")
    return report::foldedStacks(comparison);
  const report::Style style = styleFor(options.output, false, options.format);
  const std::string text = report::explanationsText(comparison, style);
  return style.headline(upperCase(report::outcomeText(comparison)),
                        report::subjectsText(comparison)) +
         '\n' +
         (text.empty() ? style.paragraph("Nothing was profiled. Only time has causes, in a case of "
                                         "10 ms or more that regressed, "
                                         "grows worse than linearly, or is named with --only.")
                       : text);
}

} // namespace

int explain(const ExplainOptions& options) {
  requireNotStored(options.output, options.store);
  gate::Answer answer = gate::ask(options, warn);
  requireNotInSuite(options.output, answer.sides[judge::Head].run().header.suitePath);
  narrow(answer.comparison, options.only);
  if (std::vector<std::string> names = unprofiledIn(answer.comparison, !options.only.empty());
      !names.empty() && (!answer.comparison.suitePath.empty() ||
                         report::explanationsIn(answer.comparison, true).empty())) {
    profile(answer.comparison, options, std::move(names));
    answer =
        gate::ask({options.base, options.head, options.store, "", answer.comparison.suite}, warn);
    narrow(answer.comparison, options.only);
  }
  for (const std::string& doubt : answer.comparison.doubts)
    warn(doubt);
  emit(reportOf(answer, options), options.output);
  return answer.comparison.incomplete() ? Incomplete : Fine;
}

} // namespace irfarm::commands
