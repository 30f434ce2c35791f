#pragma once

#include "harness/inquire/shrink/search.h"

namespace irfarm::shrink {

/// Says when to end a reducer. They are made for tests that cost nothing, and would go on through
/// thousands of candidates that each gain a line at best.
class Patience {
public:
  /// It may go `seconds` without progress.
  Patience(const Search& search, double seconds);

  /// Call after each of the reducer's candidates.
  bool isSpent();

private:
  const Search& search;
  double seconds;
  std::size_t tests;
  std::size_t duplicates = 0;
  std::size_t weight = 0;    ///< Of the best that was last looked at.
  bool isRepetitive = false; ///< Likewise.

  // Since the last progress, or at it.
  std::size_t candidates = 0;
  std::size_t markWeight = 0;
  std::size_t markIrregular = 0;
  double markSecondsLeft = 0;

  void look();
};

} // namespace irfarm::shrink
