#pragma once

// A *spike* is an execution that costs far more than its partner. A trimmed mean drops it as
// noise, but noise strikes both sides alike. So spikes are counted, as flakes are, to see a
// slowdown that strikes only now and then.

#include "harness/judge/evidence.h"
#include "harness/judge/flakes.h"

namespace irfarm::judge {

struct Spikes {
  Attempts counts;      ///< A spike counts as a failure.
  double addedCost = 0; ///< HEAD's spikes less BASE's, as a share of BASE's whole cost.
};

/// Over the duets and the solo pairs of a time.
Spikes spikesIn(const Observations& observations);

} // namespace irfarm::judge
