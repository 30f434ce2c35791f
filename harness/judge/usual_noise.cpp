#include "harness/judge/usual_noise.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace irfarm::judge {

using namespace model;
namespace tuning = stats::tuning;

namespace {

/// The standard deviation of one pair.
double spreadOf(const Finding& duet) { return duet.logRatio->error * std::sqrt(duet.samples); }

double pooled(double spread, double freedom, double other, double otherFreedom) {
  return std::sqrt((freedom * spread * spread + otherFreedom * other * other) /
                   (freedom + otherFreedom));
}

/// The threshold counts, since a fine one measures fresh copies, which differ.
bool isSameWork(const Workload& left, const Workload& right) {
  return std::tie(left.input, left.command, left.metric, left.threshold) ==
         std::tie(right.input, right.command, right.metric, right.threshold);
}

void learn(Case& item, const Observations& total) {
  const Finding duet = findIn(total, total.in(Mode::Duet), {1, tuning::ordinaryLevel});
  if (duet.samples < tuning::fewestDuetsForUsualNoise || !duet.logRatio || duet.exact)
    return;
  const double freedom =
      std::min(duet.logRatio->freedom, tuning::mostUsualFreedom - item.usualFreedom);
  item.usualSpread = pooled(item.usualSpread, item.usualFreedom, spreadOf(duet), freedom);
  item.usualDrift = pooled(item.usualDrift, item.usualFreedom, driftOf(total), freedom);
  item.usualFreedom += freedom;
}

} // namespace

bool hasUsualNoise(const Workload& workload, Step step, const Series& series) {
  return step != Step::Run && series.phase == totalPhase(step) &&
         series.metric == workload.metricOf(step);
}

bool learnUsualNoise(Run& planned, const Run& earlier) {
  std::map<CaseKey, Case*> wanting;
  for (Case& item : planned.cases)
    if (!item.startup && item.usualFreedom < tuning::mostUsualFreedom)
      wanting.emplace(planned.keyOf(item), &item);
  const Evidence evidence(earlier);
  for (const Track track : tracksOf(earlier)) {
    const Case& old = earlier.cases[track.caseIndex];
    const Workload& workload = earlier.workloadOf(old);
    const auto found = wanting.find(earlier.keyOf(old));
    if (found == wanting.end() || found->second->shards != old.shards ||
        !isSameWork(workload, planned.workloadOf(*found->second)))
      continue;
    for (const Observations& each : evidence.observe(track))
      if (hasUsualNoise(workload, track.step, *each.series))
        learn(*found->second, each);
    if (found->second->usualFreedom >= tuning::mostUsualFreedom)
      wanting.erase(found);
  }
  return !wanting.empty();
}

stats::Estimate withUsualNoise(const Case& item, const Observations& observations,
                               const Finding& duet, double level) {
  const stats::Estimate& own = *duet.logRatio;
  const bool isAsUsual = item.usualFreedom > 0 &&
                         duet.samples >= tuning::fewestDuetsForUsualNoise &&
                         spreadOf(duet) <= tuning::usualNoiseTolerance * item.usualSpread &&
                         driftOf(observations) <= tuning::usualNoiseTolerance * item.usualDrift;
  if (!isAsUsual)
    return own;
  const double spread = std::max(
      spreadOf(duet), pooled(spreadOf(duet), own.freedom, item.usualSpread, item.usualFreedom));
  const stats::Estimate informed{own.value, spread / std::sqrt(duet.samples),
                                 own.freedom + item.usualFreedom};
  return informed.interval(level).high < own.interval(level).high ? informed : own;
}

double driftOf(const Observations& observations) {
  std::vector<double> drifts;
  double last = absent;
  for (const auto& [base, head] : observations.in(Mode::Duet)) {
    const double level = std::log(base * head) / 2;
    if (const double drift = level - std::exchange(last, level); std::isfinite(drift))
      drifts.push_back(std::abs(drift));
  }
  constexpr double deviationsPerMedian = 1.4826;
  std::ranges::sort(drifts);
  return drifts.empty() ? absent : deviationsPerMedian * drifts[drifts.size() / 2];
}

} // namespace irfarm::judge
