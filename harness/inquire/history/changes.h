#pragma once

#include "harness/inquire/history/stretches.h"

namespace irfarm::history {

struct Analysis {
  std::vector<Stretch> stretches;
  std::vector<Change> changes;
};

/// The levels and change points of one paired series.
Analysis analyse(const LinkedTrend& series, std::span<const Point> points);

} // namespace irfarm::history
