#pragma once

// The test that each candidate must pass. Releases differ in their start-up, so by a plain ratio
// even an empty file is slower. Start-up is therefore subtracted, and what is left must pass a
// *bar*: a ratio, and an *excess* of B's time over A's.

#include "harness/inquire/shrink/language.h"
#include "harness/inquire/shrink/measurer.h"

namespace irfarm::shrink {

struct Slowdown {
  Timing total;
  Timing startUp;

  double netBase() const { return std::max(total.base - startUp.base, 0.0); }
  double netHead() const { return std::max(total.head - startUp.head, 0.0); }
  double excess() const { return netHead() - netBase(); }
};

struct Bar {
  double ratio = 1;
  double seconds = 0;

  bool isPassedBy(const Slowdown& slowdown) const;
  /// That share of the way from no slowdown to this bar.
  Bar scaled(double share) const { return {1 + ((ratio - 1) * share), seconds * share}; }
};

/// The least that a result must keep of `original`. Throws InputError if that has too little.
Bar barFor(const Slowdown& original);

/// The first idle input that both commands accept, or else the empty one.
std::string chooseIdleInput(Measurer& measurer, Language language);

/// Medians over a few rounds, each of which times `idle` too, so that both meet the same noise.
Slowdown measureSlowdown(Measurer& measurer, const std::string& text, const std::string& idle,
                         std::size_t rounds);

struct Answer {
  bool passes = false;
  Slowdown slowdown; ///< Of the last pair.
};

/// Most candidates fail, so one pair rejects. It takes more to accept, the nearer they are to
/// the bar.
Answer testCandidate(Measurer& measurer, const std::string& text, const Timing& startUp, Bar bar);

} // namespace irfarm::shrink
