#pragma once

// The two sides of a duet share the core's caches, which can hide a change or inflate it. Solo
// pairs have no such bias but more noise, so a few of them check each duet.

#include "harness/judge/finding.h"

namespace irfarm::judge {

struct DuetCheck {
  enum class Result { Agrees, Unsure, Disagrees };

  Result result = Result::Unsure;
  /// Whether solo pairs rule out a change that `unchanged` must never hide.
  bool allowsUnchanged = false;
  /// Whether they are precise enough to be reported in the duet's place.
  bool isPrecise = false;
};

/// `duet` and `solo` are the findings of those modes in `observations`, and both have a ratio.
/// Disagreement must be sure at `level`. Where both sides fit the cache together there is no cause
/// for a bias, so the duet stands unless the solo pairs contradict it.
DuetCheck checkDuet(const Observations& observations, const Finding& duet, const Finding& solo,
                    double threshold, double level, bool fitsCache);

} // namespace irfarm::judge
