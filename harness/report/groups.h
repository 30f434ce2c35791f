#pragma once

#include "harness/judge/comparison.h"

namespace irfarm::report {

/// What is really one finding: one series of a workload, with one verdict in all its cases.
/// It points into its comparison.
struct Group {
  stats::Verdict verdict = stats::Verdict::Unchanged;
  std::string workload;
  const model::Series* series = nullptr;
  std::vector<const judge::Row*> rows; ///< In the plan's order. Empty if only the growth changed.
  const judge::Row* lead = nullptr;    ///< Of those, the one that moved by the largest amount.
  const judge::ScalingRow* scaling = nullptr; ///< The series' growth, if that changed the same way.

  /// Whether its cases failed or are missing, and so have no change to show.
  bool isBroken() const;
};

/// Every row that counts and every change in growth, in exactly one group. The worst verdict comes
/// first, and within it the workload with the largest change.
std::vector<Group> groupFindings(const judge::Comparison& comparison);

/// Each series of a workload that only one side reports, at its largest. Those that are too short
/// to matter are left out.
std::vector<const judge::Row*> oneSidedRows(const judge::Comparison& comparison);

/// What the group holds beyond its lead: "Also at 500, 1000 and 2000: +40.0% to 4.2×."
std::string restText(const Group& group);
/// The whole finding, in a sentence or two.
std::string groupText(const Group& group);

/// The shell command that measures the group again, or nothing where no suite file made the run.
std::string reproduceCommand(const judge::Comparison& comparison, const Group& group);

} // namespace irfarm::report
