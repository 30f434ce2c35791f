#pragma once

#include "harness/judge/comparison.h"

namespace irfarm::bisect {

/// The one series of one case that a bisection follows.
class Target {
public:
  explicit Target(judge::Row row, stats::Verdict sought = stats::Verdict::Regressed)
      : seen(std::move(row)), change(sought) {}

  /// `Regressed`, or `Improved`, for which all that is said here of "worse" means "better".
  stats::Verdict sought() const { return change; }

  /// Between good and bad.
  const judge::Row& row() const { return seen; }
  double total() const { return *effectOf(seen); }

  /// The row of `comparison` that tells of it, or else why its case failed.
  const judge::Row* findIn(const judge::Comparison& comparison) const;

  /// How much worse HEAD is, on a scale where changes add up: a log ratio, a difference for values
  /// that reach zero, or 1 for a new failure. Nothing if the row cannot tell.
  std::optional<double> effectOf(const judge::Row& row) const;
  /// Whether the row's interval lies wholly on one side of the effect `cut`.
  bool isDecisive(const judge::Row& row, double cut) const;
  /// The least effect that matters.
  double smallest() const;
  /// The standard error of that row's effect.
  double errorOf(const judge::Row& row) const {
    return row.logRatio && !isDifference() ? row.logRatio->error : 0;
  }
  bool isFailure() const { return !seen.failures.empty(); }
  /// The threshold that separates the two sides of the effect `cut`.
  double thresholdAt(double cut) const;

private:
  bool isDifference() const { return !isFailure() && !seen.logRatio; }

  judge::Row seen;
  stats::Verdict change;
};

/// With the seconds that a probe of each should take.
using Targets = std::vector<std::pair<double, Target>>;

/// One for each series with that verdict, the cheapest first. `comparison` is of two subjects of
/// `run`.
Targets targetsIn(const judge::Comparison& comparison, const model::Run& run,
                  stats::Verdict sought = stats::Verdict::Regressed);

} // namespace irfarm::bisect
