#pragma once

#include "harness/judge/comparison.h"

namespace irfarm::judge {

/// A case on each side, where that side's run planned it.
using CasePair = std::array<std::optional<std::uint32_t>, 2>;

/// Two subjects, and the way to compare them.
struct SubjectPair {
  std::array<MeasuredSubject, 2> sides;
  Basis basis;

  SubjectPair(MeasuredSubject base, MeasuredSubject head);

  /// The rows of one step of one case: a single row if it failed or is missing.
  std::vector<Row> rowsOf(CasePair cases, model::Step step) const;

  /// The track with that side's samples of a case, and which side of that track it is.
  std::pair<model::Track, Side> trackOf(Side side, CasePair cases, model::Step step) const;
};

} // namespace irfarm::judge
