#pragma once

#include "harness/judge/comparison.h"

namespace irfarm::bisect {

/// The one series of one case that a bisection follows.
class Target {
public:
  explicit Target(judge::Row row) : seen(std::move(row)) {}

  /// Between good and bad.
  const judge::Row& row() const { return seen; }
  /// As a selection names it.
  std::string caseName() const;
  double total() const { return *effectOf(seen); }

  /// The row of `comparison` that tells of it, or else why its case failed.
  const judge::Row* findIn(const judge::Comparison& comparison) const;

  /// How much worse HEAD is, on a scale where changes add up: a log ratio, a difference for values
  /// that reach zero, or 1 for a new failure. Nothing if the row cannot tell.
  std::optional<double> effectOf(const judge::Row& row) const;
  /// Whether the row's interval lies wholly on one side of the effect `cut`.
  bool isDecisive(const judge::Row& row, double cut) const;
  /// The threshold that separates the two sides of the effect `cut`.
  double thresholdAt(double cut) const;

private:
  bool isFailure() const { return !seen.failures.empty(); }
  bool isDifference() const { return !isFailure() && !seen.logRatio; }

  judge::Row seen;
};

/// A target for each workload that regressed, each with the seconds that a probe of it should take.
/// The cheapest is first. `comparison` is of two subjects of `run`.
std::vector<std::pair<double, Target>> targetsIn(const judge::Comparison& comparison,
                                                 const record::Run& run);

} // namespace irfarm::bisect
