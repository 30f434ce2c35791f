#include "harness/cli/verdict.h"

#include "harness/cli/output.h"
#include "harness/html/pages.h"
#include "harness/report/report.h"

namespace irfarm::cli {
namespace {

std::string reportOf(const judge::Comparison& comparison,
                     const std::array<judge::Party, 2>& parties, const ReportOptions& options) {
  if (options.format == "json")
    return report::jsonReport(comparison);
  if (options.format == "markdown")
    return report::markdownReport(comparison);
  if (options.format == "html")
    return html::comparisonPage(comparison, parties);
  if (options.format == "junit")
    return report::junitReport(comparison, options.strict);
  return report::textReport(comparison, options.all);
}

} // namespace

int emitVerdict(const judge::Comparison& comparison, const std::array<judge::Party, 2>& parties,
                const ReportOptions& options) {
  emit(reportOf(comparison, parties, options), options.output);
  const stats::Verdict verdict = comparison.verdict();
  if (verdict == stats::Verdict::Regressed)
    return Regression;
  const bool isUnsure = options.strict && verdict == stats::Verdict::Inconclusive;
  return comparison.incomplete() || isUnsure ? Incomplete : Fine;
}

} // namespace irfarm::cli
