#include "harness/judge/finding.h"

#include "harness/base/stats/tuning.h"
#include "harness/judge/threshold.h"

#include <algorithm>
#include <cmath>

namespace irfarm::judge {

using model::Precision;
using stats::Verdict;
namespace tuning = stats::tuning;

namespace {

/// A timer may read zero, or below it for a remainder; a logarithm needs more.
double logOf(const model::Series& series, double value) {
  return std::log(series.precision == Precision::Timer ? std::max(value, series.resolution())
                                                       : value);
}

/// Whether every round gave one value, to well within what matters.
bool isSteady(const std::vector<double>& values, double threshold) {
  const auto [least, most] = std::ranges::minmax(values);
  return most - least <= 0.1 * threshold * std::abs(most);
}

} // namespace

Finding findIn(const Observations& observations, std::span<const std::array<double, 2>> rounds,
               Standard standard) {
  const model::Series& series = *observations.series;
  std::array<std::vector<double>, 2> values;
  std::vector<double> logHeads;
  std::vector<double> logRatios;
  std::vector<double> differences;
  bool hasLogarithms = true;
  for (const auto& round : rounds) {
    for (const Side side : {Base, Head})
      if (!std::isnan(round[side])) {
        values[side].push_back(round[side]);
        hasLogarithms &= round[side] > 0 || series.precision == Precision::Timer;
      }
    if (!std::isnan(round[Head]))
      logHeads.push_back(logOf(series, round[Head]));
    if (!std::isnan(round[Base]) && !std::isnan(round[Head])) {
      logRatios.push_back(logHeads.back() - logOf(series, round[Base]));
      differences.push_back(round[Head] - round[Base]);
    }
  }

  Finding finding{.series = &series, .floor = observations.floor};
  finding.samples = static_cast<std::uint32_t>(
      logRatios.empty() ? std::max(values[Base].size(), values[Head].size()) : logRatios.size());
  // A value that the subject calls exact is treated so only if all rounds gave the same.
  finding.exact = series.precision == Precision::Exact || !hasLogarithms;
  for (const Side side : {Base, Head})
    if (!values[side].empty()) {
      finding.exact &= isSteady(values[side], standard.threshold);
      finding.level[side] = stats::trimmedMean(values[side]).value;
    }
  if (hasLogarithms && !logHeads.empty())
    finding.logHead = stats::trimmedMean(logHeads);
  if (hasLogarithms && !logRatios.empty())
    finding.logRatio = stats::trimmedMean(logRatios);
  // Readings of a coarse timer can agree by chance. Each of a pair's two is off by up to a tick.
  if (finding.logRatio && series.tickSeconds > 0)
    finding.logRatio->error = std::max(
        finding.logRatio->error, series.tickSeconds /
                                     std::max(std::ranges::min(finding.level), series.tickSeconds) /
                                     std::sqrt(3.0 * finding.samples));
  if (!hasLogarithms && !differences.empty()) {
    const double scale = std::max(std::abs(finding.level[Base]), std::abs(finding.level[Head]));
    for (double& each : differences)
      each /= scale > 0 ? scale : 1;
    finding.relativeChange = stats::trimmedMean(differences);
  }
  decide(finding, standard);
  return finding;
}

void decide(Finding& finding, Standard standard) {
  const auto [base, head] = finding.level;
  const model::Series& series = *finding.series;
  finding.smallestBytes = standard.smallestBytes;
  if (std::isnan(base) || std::isnan(head)) {
    finding.note = "reported on one side only";
  } else if (!series.isJudged) {
    finding.note = series.metric == metrics::memory
                       ? "shown only"
                       : "shown only; `counters` in the suite can say which way is better";
  } else if (finding.exact) {
    const double worse = series.higherIsBetter ? -1 : 1;
    finding.verdict = stats::judgeExact(worse * base, worse * head, standard.threshold);
    finding.logRatio =
        base > 0 && head > 0 ? std::optional(stats::known(std::log(head / base))) : std::nullopt;
  } else if (series.isTooShort(std::max(base, head))) {
    finding.note = "too short for its timer";
  } else if (!finding.logRatio && !finding.relativeChange) {
    finding.note = "its values vary and give no ratio";
  } else {
    finding.verdict = verdictAt(finding, standard);
    if (finding.verdict == Verdict::Inconclusive &&
        stats::isChange(verdictAt(finding, {standard.threshold, tuning::ordinaryLevel})))
      finding.note = "probably changed, but a verdict among this many series needs more samples";
  }
}

Verdict verdictAt(const Finding& finding, Standard standard) {
  stats::Estimate worsening = finding.logRatio ? *finding.logRatio : *finding.relativeChange;
  if (finding.series->higherIsBetter)
    worsening.value = -worsening.value;
  return stats::judgeRatio(worsening, thresholdFor(finding, standard.threshold), standard.level);
}

} // namespace irfarm::judge
