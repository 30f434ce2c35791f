#include "harness/commands/verdict.h"

#include "harness/commands/output.h"
#include "harness/report/html/pages.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"
#include "harness/report/wording.h"

#include <fmt/format.h>

namespace irfarm::commands {
namespace {

using judge::Comparison;
using stats::Verdict;

/// A page shows one comparison, so it is of the worst, and names the other verdicts.
std::string pageOf(std::span<const Comparison> comparisons, std::span<const Sides> sides) {
  const auto worst = std::ranges::min_element(comparisons, {}, &Comparison::verdict);
  Comparison shown = *worst;
  for (const Comparison& other : comparisons)
    if (&other != &*worst)
      shown.notes.push_back(fmt::format(
          "{} is {}: {}.", report::subjectsText(other), report::outcomeText(other),
          report::rowText(other.totals.empty() ? other.rows.front() : other.totals.front())));
  return html::comparisonPage(shown, sides[worst - comparisons.begin()]);
}

std::string reportOf(std::span<const Comparison> comparisons, std::span<const Sides> sides,
                     const ReportOptions& options) {
  if (options.format == "json")
    return report::jsonReport(comparisons);
  if (options.format == "html")
    return pageOf(comparisons, sides);
  if (options.format == "junit")
    return report::junitReport(comparisons, options.strict);
  std::string text;
  for (const Comparison& each : comparisons)
    text += (text.empty() ? "" : "\n\n") +
            report::textReport(each, styleFor(options.output, options.all, options.format));
  return text;
}

} // namespace

int emitVerdict(std::span<const Comparison> comparisons, std::span<const Sides> sides,
                const ReportOptions& options) {
  emit(reportOf(comparisons, sides, options), options.output);
  const Verdict verdict =
      std::ranges::min_element(comparisons, {}, &Comparison::verdict)->verdict();
  if (verdict == Verdict::Regressed)
    return Regression;
  const bool isUnsure = (options.strict && verdict == Verdict::Inconclusive) ||
                        std::ranges::any_of(comparisons, &Comparison::probablyRegressed);
  return std::ranges::any_of(comparisons, &Comparison::incomplete) || isUnsure ? Incomplete : Fine;
}
} // namespace irfarm::commands
