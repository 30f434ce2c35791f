#pragma once

// Statistics as pure functions, which know nothing of runs or subjects. An *estimate* is a value
// with a standard error. rule.h turns one into a verdict, and tuning.h has every constant with its
// reason.

#include <limits>
#include <span>
#include <vector>

namespace irfarm::stats {

struct Interval {
  double low = 0;
  double high = 0;
};

/// A location with its uncertainty. The default knows nothing.
struct Estimate {
  double value = 0;
  double error = std::numeric_limits<double>::infinity(); ///< The standard error.
  double freedom = 1;                                     ///< Degrees of freedom.

  /// Student's two-sided interval, which misses with probability `level`.
  Interval interval(double level) const;
};

/// A value with a standard error that is known rather than estimated.
Estimate known(double value, double error = 0);

/// The trimmed mean with Yuen's standard error, which is infinite for a single value.
Estimate trimmedMean(std::vector<double> values);

/// What the trimmed mean of `count` values would become with `later` ones, if they spread alike.
Estimate withMoreValues(const Estimate& mean, std::size_t count, std::size_t later);

struct Term {
  double weight;
  Estimate estimate;
};

/// The weighted sum of independent estimates, with Welch and Satterthwaite's degrees of freedom.
Estimate weightedSum(std::span<const Term> terms);

/// `left` minus `right`, with `drift` as a further standard error.
Estimate difference(const Estimate& left, const Estimate& right, double drift = 0);

} // namespace irfarm::stats
