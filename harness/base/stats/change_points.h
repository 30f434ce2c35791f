#pragma once

#include "harness/base/stats/estimate.h"

namespace irfarm::stats {

struct ChangePoint {
  std::size_t from = 0; ///< The last value before it.
  std::size_t to = 0;   ///< The first value after it: `from + 1`, unless it is gradual.
  double before = 0;
  Estimate change;
};

/// The standard deviation of `deviations` around zero, whatever a few large ones are.
double robustSpread(std::vector<double> deviations);

/// The changes of more than `smallest` in a series. Its noise, cycles and rounding are taken from
/// the values themselves, or is `usualNoise` when there are too few.
std::vector<ChangePoint> findChangePoints(std::span<const double> values, double smallest,
                                          double usualNoise);

} // namespace irfarm::stats
