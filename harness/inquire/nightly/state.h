#pragma once

// What one night hands to the next. For each case, that is the newest commit that it was judged at,
// and the *pending ranges* before that which could not be judged.

#include "harness/lab/git/graph.h"
#include "harness/model/run.h"

#include <cstdint>

namespace irfarm::nightly {

struct PendingRange {
  std::string from; ///< Empty if the case has never worked.
  /// Empty while the head itself cannot be measured: the pending range then grows with it.
  std::string to;
  std::string phase; ///< Empty for the whole case.
  std::optional<model::Metric>
      metric; ///< Set only where the series was measured, and probably regressed.
  std::string reason;
  std::string since; ///< The head on the night that it arose.
  double date = 0;   ///< Of that night.
  bool isFailure = false;
  bool hasAlarmed = false;
  std::vector<std::string> culprits; ///< Those that may have broken the case.
  bool isNarrowed = false;           ///< No commit within it can be measured.

  bool isOpen() const { return to.empty(); }
};

/// A case under one of the suite's subjects.
struct NightCase {
  std::string variant;
  std::string workload;
  std::string label;      ///< Its size or file. Empty in format 1, where it stands for all.
  std::uint64_t work = 0; ///< Equal when the work is, whatever it is called.

  model::CaseKey key() const { return {workload, 0, label}; }
  std::string name() const { return key().name(); }
};

struct CaseProgress : NightCase {
  std::string judged; ///< Empty before its first night.
  std::string anchor;
  std::uint32_t anchorNights = 0; ///< Since the anchor was the head.
  std::vector<PendingRange> pendingRanges;
  bool isInSuite = true; ///< Those that are not are kept, in case they come back.
  bool isNew = false;    ///< It was just added, so an older commit need not be able to do it.
};

/// A commit that the repository may lose to a forced push.
struct Remembered {
  git::Commit commit;
  std::vector<std::string> ancestors; ///< Some on its first-parent line, the nearest first.
};

struct State {
  std::string head; ///< The last commit measured. Empty before the first night.
  std::vector<CaseProgress> caseProgress;
  std::vector<Remembered> commits;
  std::uint32_t nights = 0; ///< That had something to measure.
};

/// All that its progress records of the suite's cases name.
std::vector<std::string> commitsIn(const State& state);

std::string toText(const State& state);
/// Of any format. Throws std::exception.
State stateIn(const std::string& text);

} // namespace irfarm::nightly
