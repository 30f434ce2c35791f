#include "harness/inquire/bisect/target.h"

#include "harness/base/stats/tuning.h"
#include "harness/judge/threshold.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

namespace irfarm::bisect {

using judge::Row;
using stats::Verdict;

namespace {

/// Only to weigh simulated counts against timed samples.
constexpr double secondsPerInstruction = 25e-9;

/// Copies of one binary differ by about this much, which narrows the room on each side of a cut.
constexpr double copyBias = 0.005;

/// The seconds that one round of each case takes, over all its shards and blames.
std::map<std::string, double> roundSeconds(const model::Run& run) {
  std::map<model::Track, std::pair<double, double>> sums;
  for (const model::Sample& sample : run.samples) {
    auto& [seconds, count] = sums[{sample.caseIndex, sample.step}];
    const double own = std::isnan(sample.totals[metrics::wall])
                           ? sample.totals[metrics::instructions] * secondsPerInstruction
                       : sample.mode == model::Mode::Duet ? sample.totals[metrics::cpu]
                                                          : sample.totals[metrics::wall];
    seconds += std::fmax(own, 0);
    ++count;
  }
  std::map<std::string, double> byCase;
  for (const auto& [track, sum] : sums)
    if (const model::Case& item = run.cases[track.caseIndex]; !item.startup)
      for (const std::string& name :
           {run.keyOf(item).name(), run.workloadOf(item).name, std::string()})
        byCase[name] += 2 * item.shards * sum.first / sum.second;
  return byCase;
}

/// To tell half of the row's change from none of it and from all of it.
double pairsNeeded(const Row& row, double least) {
  if (row.exact || !row.logRatio)
    return least;
  const double spread = row.logRatio->error * std::sqrt(row.samples);
  const double room = std::max(std::abs(row.logRatio->value) / 2 - copyBias, copyBias / 2);
  // The last term prefers a larger change among cases that need only the fewest pairs.
  return least + std::pow(3 * spread / room, 2) + least * copyBias / room;
}

/// Those with that verdict, and for a growth with it, its largest size.
std::vector<const Row*> leadsIn(const judge::Comparison& comparison, Verdict sought) {
  std::vector<const Row*> leads;
  std::set<std::string> workloads;
  for (const Row& row : comparison.rows)
    if (row.verdict == sought) {
      leads.push_back(&row);
      workloads.insert(row.workload);
    }
  for (const judge::ScalingRow& growth : comparison.scaling) {
    if (growth.verdict != sought || workloads.contains(growth.workload))
      continue;
    const Row* largest = nullptr;
    for (const Row& row : comparison.rows)
      if (row.workload == growth.workload && row.series->isSameAs(*growth.series))
        largest = &row;
    if (largest && Target(*largest, sought).effectOf(*largest).value_or(0) > 0)
      leads.push_back(largest);
  }
  // A sum is dear to probe, so it is followed only where none of its cases shows the change alone.
  for (const Row& total : std::views::reverse(comparison.totals))
    if (total.verdict == sought && std::ranges::none_of(leads, [&](const Row* lead) {
          return (total.workload.empty() || lead->workload == total.workload) &&
                 lead->series->metric == total.series->metric;
        }))
      leads.push_back(&total);
  return leads;
}

} // namespace

const Row* Target::findIn(const judge::Comparison& comparison) const {
  const Row* own = nullptr;
  const Row* other = nullptr;
  for (const std::vector<Row>* rows : {&comparison.rows, &comparison.unjudged, &comparison.totals})
    for (const Row& row : *rows) {
      if (row.key() != seen.key())
        continue;
      // One benchmark may fail beside others that work, and then tells nothing of those.
      const bool isOwn = isFailure() ? row.series->phase == seen.series->phase
                                     : row.series->isSameAs(*seen.series);
      if (isOwn && (!own || (isFailure() && !row.failures.empty())))
        own = &row;
      if (!other || !row.failures.empty())
        other = !row.failures.empty() || isFailure() ? &row : nullptr;
    }
  return own ? own : other;
}

std::optional<double> Target::effectOf(const Row& row) const {
  if (!row.failures.empty()) {
    const bool isTooSlow = row.failures.back().status == model::Status::Timeout &&
                           seen.series->unit == "s" && !isDifference();
    if (row.verdict != Verdict::Regressed || !(isFailure() || isTooSlow) ||
        sought() == Verdict::Improved)
      return std::nullopt;
    return isFailure() ? 1 : total();
  }
  if (row.verdict == Verdict::Failed || row.verdict == Verdict::Missing)
    return std::nullopt;
  if (isFailure())
    return 0;
  const auto [base, head] = row.level;
  double effect = head - base;
  if (!isDifference())
    effect = row.logRatio ? row.logRatio->value : std::log(head / base);
  if (std::isnan(effect))
    return std::nullopt;
  return row.series->higherIsBetter == (sought() == Verdict::Regressed) ? -effect : effect;
}

bool Target::isDecisive(const Row& row, double cut) const {
  if (row.exact || !row.logRatio || isFailure() || isDifference())
    return true;
  stats::Estimate effect = *row.logRatio;
  effect.value = *effectOf(row);
  const auto [low, high] = effect.interval(stats::tuning::ordinaryLevel);
  return low > cut || high < cut;
}

double Target::smallest() const {
  if (isFailure())
    return 0.5;
  return isDifference() ? seen.threshold * std::abs(total())
                        : std::log1p(judge::thresholdFor(seen, seen.threshold));
}

double Target::thresholdAt(double cut) const {
  // Whether a case works needs no precision at all.
  if (isFailure())
    return 9;
  return isDifference() ? seen.threshold : std::expm1(cut);
}

Targets targetsIn(const judge::Comparison& comparison, const model::Run& run, Verdict sought) {
  std::map<std::string, double> seconds = roundSeconds(run);
  std::multimap<double, Target> byCost;
  for (const Row* row : leadsIn(comparison, sought)) {
    const Target target(*row, sought);
    const double least =
        row->isSum()
            ? model::Workload().minSamples
            : std::ranges::find(run.workloads, row->workload, &model::Workload::name)->minSamples;
    byCost.emplace(seconds[target.row().name()] * pairsNeeded(*row, least), target);
  }
  return {byCost.begin(), byCost.end()};
}

} // namespace irfarm::bisect
