#include "harness/judge/spikes.h"

#include "harness/base/stats/tuning.h"

#include <algorithm>
#include <cmath>

namespace irfarm::judge {

using model::Mode;
namespace tuning = stats::tuning;

Spikes spikesIn(const Observations& observations) {
  Spikes spikes;
  double whole = 0;
  double added = 0;
  for (const auto [mode, factor] : {std::pair(Mode::Duet, tuning::duetSpikeFactor),
                                    std::pair(Mode::Interleaved, tuning::soloSpikeFactor)})
    for (const auto& round : observations.in(mode)) {
      const double excess = round[Head] - round[Base];
      if (std::isnan(excess))
        continue;
      whole += round[Base];
      ++spikes.counts.made[Base];
      ++spikes.counts.made[Head];
      const auto [low, high] = std::ranges::minmax(round);
      if (high > factor * low && high - low > tuning::smallestSpikeSeconds) {
        ++spikes.counts.failed[excess > 0 ? Head : Base];
        added += excess;
      }
    }
  spikes.addedCost = whole > 0 ? added / whole : 0;
  return spikes;
}

} // namespace irfarm::judge
