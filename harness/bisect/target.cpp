#include "harness/bisect/target.h"

#include "harness/judge/threshold.h"
#include "harness/measure/task.h"
#include "harness/plan/selection.h"
#include "harness/stats/tuning.h"

#include <algorithm>
#include <cmath>

namespace irfarm::bisect {

using judge::Row;
using stats::Verdict;

namespace {

/// Only to weigh simulated counts against timed samples.
constexpr double secondsPerInstruction = 0.5e-9 * measure::cachegrindSlowdown;

/// Copies of one binary differ by about this much, which narrows the room on each side of a cut.
constexpr double copyBias = 0.005;

bool isSameSeries(const record::Series& left, const record::Series& right) {
  return left.phase == right.phase && left.metric == right.metric;
}

/// The seconds that one round of each case takes, over all its shards and steps.
std::map<std::string, double> roundSeconds(const record::Run& run) {
  std::map<record::Track, std::pair<double, double>> sums;
  for (const record::Sample& sample : run.samples) {
    auto& [seconds, count] = sums[{sample.caseIndex, sample.step}];
    const double own = std::isnan(sample.wallSeconds) ? sample.instructions * secondsPerInstruction
                       : sample.mode == record::Mode::Duet ? sample.cpuSeconds
                                                           : sample.wallSeconds;
    seconds += std::fmax(own, 0);
    ++count;
  }
  std::map<std::string, double> byCase;
  for (const auto& [track, sum] : sums)
    if (const record::Case& item = run.cases[track.caseIndex]; !item.startup)
      byCase[plan::caseName(run.workloadOf(item).name, item.size, item.file)] +=
          2 * item.shards * sum.first / sum.second;
  return byCase;
}

/// To tell half of the row's change from none of it and from all of it.
double pairsNeeded(const Row& row, double least) {
  if (row.exact || !row.logRatio)
    return least;
  const double spread = row.logRatio->error * std::sqrt(row.samples);
  const double room = std::max(std::abs(row.logRatio->value) / 2 - copyBias, copyBias / 2);
  // Even where the least would do, a clearer signal is worth some time.
  return least + std::pow(3 * spread / room, 2) + least * copyBias / room;
}

/// Those that regressed, and for a growth that did, its largest size.
std::vector<const Row*> leadsIn(const judge::Comparison& comparison) {
  std::vector<const Row*> leads;
  std::set<std::string> workloads;
  for (const Row& row : comparison.rows)
    if (row.verdict == Verdict::Regressed) {
      leads.push_back(&row);
      workloads.insert(row.workload);
    }
  for (const judge::ScalingRow& growth : comparison.scaling) {
    if (growth.verdict != Verdict::Regressed || workloads.contains(growth.workload))
      continue;
    const Row* largest = nullptr;
    for (const Row& row : comparison.rows)
      if (row.workload == growth.workload && isSameSeries(*row.series, *growth.series))
        largest = &row;
    if (largest && Target(*largest).effectOf(*largest).value_or(0) > 0)
      leads.push_back(largest);
  }
  return leads;
}

} // namespace

std::string Target::caseName() const { return plan::caseName(seen.workload, seen.size, seen.file); }

const Row* Target::findIn(const judge::Comparison& comparison) const {
  const Row* own = nullptr;
  const Row* other = nullptr;
  for (const std::vector<Row>* rows : {&comparison.rows, &comparison.unjudged})
    for (const Row& row : *rows) {
      if (row.workload != seen.workload || row.size != seen.size || row.file != seen.file)
        continue;
      // One benchmark may fail beside others that work, and then tells nothing of those.
      const bool isOwn = isFailure() ? row.series->phase == seen.series->phase
                                     : isSameSeries(*row.series, *seen.series);
      if (isOwn && (!own || (isFailure() && !row.failures.empty())))
        own = &row;
      if (!other || !row.failures.empty())
        other = !row.failures.empty() || isFailure() ? &row : nullptr;
    }
  return own ? own : other;
}

std::optional<double> Target::effectOf(const Row& row) const {
  if (!row.failures.empty()) {
    const bool isTooSlow = row.failures.back().status == record::Status::Timeout &&
                           seen.series->unit == "s" && !isDifference();
    if (row.verdict != Verdict::Regressed || !(isFailure() || isTooSlow))
      return std::nullopt;
    return isFailure() ? 1 : total();
  }
  if (row.verdict == Verdict::Failed || row.verdict == Verdict::Missing)
    return std::nullopt;
  if (isFailure())
    return 0;
  const auto [base, head] = row.level;
  double change = head - base;
  if (!isDifference())
    change = row.logRatio ? row.logRatio->value : std::log(head / base);
  if (std::isnan(change))
    return std::nullopt;
  return row.series->higherIsBetter ? -change : change;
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

Targets targetsIn(const judge::Comparison& comparison, const record::Run& run) {
  std::map<std::string, double> seconds = roundSeconds(run);
  std::multimap<double, Target> byCost;
  for (const Row* row : leadsIn(comparison)) {
    const Target target(*row);
    const double least =
        std::ranges::find(run.workloads, row->workload, &record::Workload::name)->minSamples;
    byCost.emplace(seconds[target.caseName()] * pairsNeeded(*row, least), target);
  }
  return {byCost.begin(), byCost.end()};
}

} // namespace irfarm::bisect
