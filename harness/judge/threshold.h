#pragma once

#include "harness/judge/finding.h"

#include <algorithm>

namespace irfarm::judge {

/// What a finding is held to: its workload's threshold, or more for a small amount of memory.
inline double thresholdFor(const Finding& finding, double threshold) {
  if (finding.series->metric->smallestChange == 0)
    return threshold;
  return std::max(threshold, finding.smallestBytes / std::ranges::min(finding.level));
}

} // namespace irfarm::judge
