#pragma once

#include "harness/history/stretches.h"

namespace irfarm::history {

struct Analysis {
  std::vector<Stretch> stretches;
  std::vector<Change> changes;
};

/// The levels and change points of one paired series.
Analysis analyse(const LinkedSeries& series, std::span<const Point> points);

} // namespace irfarm::history
