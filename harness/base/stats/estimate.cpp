#include "harness/base/stats/estimate.h"

#include "harness/base/stats/tuning.h"

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace irfarm::stats {
namespace {

using StudentsT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

/// Student's t is the normal distribution by then.
constexpr double ampleFreedom = 1e6;

/// From each end.
std::size_t trimmedOf(std::size_t count) {
  return static_cast<std::size_t>(tuning::trim * static_cast<double>(count) + 1e-9);
}

} // namespace

Interval Estimate::interval(double level) const {
  const double half = error * quantile(complement(StudentsT(freedom), level / 2));
  return {value - half, value + half};
}

Estimate known(double value, double error) { return {value, error, ampleFreedom}; }

Estimate trimmedMean(std::vector<double> values) {
  if (values.size() < 2)
    return {.value = values.empty() ? 0 : values.front()};
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const auto cut = static_cast<std::ptrdiff_t>(trimmedOf(values.size()));
  const auto first = values.begin() + cut;
  const auto last = values.end() - cut;
  const auto kept = static_cast<double>(last - first);
  const double mean = std::accumulate(first, last, 0.0) / kept;

  std::fill(values.begin(), first, *first);
  std::fill(last, values.end(), *(last - 1));
  const double winsorizedMean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double each : values)
    squares += (each - winsorizedMean) * (each - winsorizedMean);
  return {mean, std::sqrt(squares / (kept * (kept - 1))), kept - 1};
}

Estimate withMoreValues(const Estimate& mean, std::size_t count, std::size_t later) {
  const auto kept = [](std::size_t all) { return static_cast<double>(all - 2 * trimmedOf(all)); };
  return {mean.value,
          mean.error * std::sqrt(static_cast<double>(count) / static_cast<double>(later)),
          mean.freedom + kept(later) - kept(count)};
}

Estimate weightedSum(std::span<const Term> terms) {
  double value = 0;
  double variance = 0;
  double varianceOfVariance = 0;
  for (const auto& [weight, estimate] : terms) {
    const double share = std::pow(weight * estimate.error, 2);
    value += weight * estimate.value;
    variance += share;
    varianceOfVariance += share * share / estimate.freedom;
  }
  if (!std::isfinite(variance))
    return {.value = value};
  if (varianceOfVariance == 0)
    return known(value, std::sqrt(variance));
  return {value, std::sqrt(variance),
          std::clamp(variance * variance / varianceOfVariance, 1.0, ampleFreedom)};
}

Estimate difference(const Estimate& left, const Estimate& right, double drift) {
  return weightedSum(std::array{Term{1, left}, Term{-1, right}, Term{1, known(0, drift)}});
}

} // namespace irfarm::stats
