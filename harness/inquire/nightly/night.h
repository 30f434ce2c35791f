#pragma once

// What one night found.

#include "harness/inquire/bisect/result.h"
#include "harness/inquire/nightly/state.h"

namespace irfarm::nightly {

/// One pair of commits, on some cases and under one of the suite's subjects.
struct Check {
  std::string variant;
  bool isAnchor = false; ///< It looks back further, for what no single night showed.
  judge::Comparison comparison;
  std::vector<bisect::Bisection> bisections;
  std::set<std::string> accepted; ///< Workloads whose regressions are all acknowledged.

  /// Those that regressed, and are not accepted.
  std::set<std::string> alarms() const;
};

/// A pending range that is left at the end of the night.
struct PendingCase {
  NightCase item;
  PendingRange pending;
};

/// What two copies of one build showed of each other, which is all noise.
struct Control {
  std::size_t series = 0;
  double typical = 0; ///< The median size of the log ratios of total times.
  double largest = 0;
  std::vector<judge::Row> falseChanges;
};

struct Night {
  std::string suite;
  std::string branch;
  std::optional<git::Commit> last; ///< Absent when it recorded a baseline.
  git::Commit head;
  std::vector<Check> checks;
  std::optional<Control> control;
  std::vector<std::string> notes;
  std::string stopReason; ///< Empty unless it stopped early.
  bool isHeadBuilt = true;
  std::size_t historyNights = 0; ///< How far back it looks at the history, or 0 for all of it.
  std::vector<PendingCase> owed; ///< Without those that are acknowledged.

  bool alarms() const;
  bool isIncomplete() const { return !stopReason.empty() || !isHeadBuilt || !owed.empty(); }
  /// As compare's, without what is accepted.
  stats::Verdict verdict() const;
};

} // namespace irfarm::nightly
