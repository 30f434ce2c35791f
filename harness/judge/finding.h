#pragma once

#include "harness/base/stats/rule.h"
#include "harness/base/stats/tuning.h"
#include "harness/judge/evidence.h"

#include <span>

namespace irfarm::judge {

/// What one series of one case shows.
struct Finding {
  const model::Series* series = nullptr;
  std::array<double, 2> level{model::absent, model::absent}; ///< Each side's typical value.
  std::array<double, 2> floor{model::absent, model::absent}; ///< See Observations.
  std::optional<stats::Estimate> logRatio;                   ///< Of HEAD over BASE.
  std::optional<stats::Estimate> logHead;
  /// For values that reach zero, and so have no ratio: HEAD minus BASE, over the larger level.
  std::optional<stats::Estimate> relativeChange;
  std::uint32_t samples = 0; ///< The rounds that it rests on.
  std::optional<model::Mode> mode;
  std::uint32_t cores = 0; ///< What each side had, or 0 if that is not known.
  double smallestBytes = stats::tuning::smallestMemoryChangeBytes; ///< See Standard.
  bool exact = false;
  bool looksWorse = false; ///< It is inconclusive, but probably regressed.
  /// It has too few pairs to be judged alone, and need not be, since a sum covers it.
  bool isCovered = false;
  std::optional<stats::Estimate> soloLogRatio; ///< Of a covered duet, for the sum to be checked by.
  std::optional<stats::Verdict> verdict;       ///< Absent when it is shown but not judged.
  std::string note;
};

/// How sure a change must be, and how large.
struct Standard {
  double threshold = 0;
  double level = 0;
  double smallestBytes = stats::tuning::smallestMemoryChangeBytes; ///< For a change in memory.
};

/// Summarises and judges the rounds of one series.
Finding findIn(const Observations& observations, std::span<const std::array<double, 2>> rounds,
               Standard standard);

/// The verdict on a finding's levels and ratio. Where there can be none, the note says why.
void decide(Finding& finding, Standard standard);

/// The verdict that the finding's ratio or change earns, whichever direction is better.
stats::Verdict verdictAt(const Finding& finding, Standard standard);

} // namespace irfarm::judge
