#include "harness/judge/duet_check.h"

#include "harness/base/stats/tuning.h"
#include "harness/judge/usual_noise.h"

#include <algorithm>
#include <cmath>

namespace irfarm::judge {

namespace tuning = stats::tuning;

namespace {

/// From here on, trimming drops an outlier and the pairs' own spread can be trusted.
constexpr std::uint32_t enoughPairs = 6;

/// Two or three solo pairs cannot estimate their own noise. The drift from one duet to the next is
/// noise of the same kind, so it is pooled in.
stats::Estimate withPooledSpread(const Observations& observations, const Finding& solo) {
  stats::Estimate estimate = *solo.logRatio;
  const double spread = driftOf(observations);
  if (solo.samples >= enoughPairs || solo.samples < 2 || std::isnan(spread))
    return estimate;
  const double weight = std::min<double>(
      static_cast<double>(observations.in(model::Mode::Duet).size() - 1), enoughPairs);
  const double variance = (estimate.freedom * estimate.error * estimate.error +
                           weight * spread * spread / solo.samples) /
                          (estimate.freedom + weight);
  return {estimate.value, std::sqrt(variance), estimate.freedom + weight};
}

} // namespace

DuetCheck checkDuet(const Observations& observations, const Finding& duet, const Finding& solo,
                    double threshold, double level, bool fitsCache) {
  const stats::Estimate alone = withPooledSpread(observations, solo);
  const stats::Estimate gap = stats::difference(alone, *duet.logRatio);
  const double bound = std::log1p(threshold);
  // With a wide threshold, the two methods need not agree as closely.
  const double tolerance = std::max(
      {tuning::duetTolerance, tuning::duetToleranceShare * std::abs(alone.value), bound / 2});
  const double hidden = std::max(std::log1p(tuning::largestHiddenChange), bound);
  const auto isWithin = [](const stats::Estimate& estimate, double reach) {
    const auto [low, high] = estimate.interval(tuning::ordinaryLevel);
    return low > -reach && high < reach;
  };

  DuetCheck check{.allowsUnchanged = isWithin(alone, hidden),
                  .isPrecise = isWithin({0, alone.error, alone.freedom}, tolerance)};
  if (const auto [low, high] = gap.interval(tuning::ordinaryLevel);
      fitsCache && low < tolerance && high > -tolerance) {
    check.result = DuetCheck::Result::Agrees;
    check.allowsUnchanged = true;
  } else if (std::abs(gap.value) > tolerance) {
    if (const auto sure = gap.interval(level);
        solo.samples >= enoughPairs && (sure.low > 0 || sure.high < 0))
      check.result = DuetCheck::Result::Disagrees;
  } else if (duet.verdict == stats::Verdict::Unchanged
                 ? check.allowsUnchanged
                 : isWithin({gap.value, alone.error, alone.freedom},
                            std::max(hidden, 2 * tolerance))) {
    check.result = DuetCheck::Result::Agrees;
  }
  return check;
}

} // namespace irfarm::judge
