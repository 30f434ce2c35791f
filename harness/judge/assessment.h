#pragma once

#include "harness/judge/finding.h"

namespace irfarm::judge {

/// Sample in `mode` until it has this many rounds.
struct Goal {
  model::Mode mode;
  std::uint32_t rounds;
  /// Only round 1 of the first shard, on several cores, to see whether a side uses them.
  bool offersCores = false;
};

/// All that one track shows. Sampling stops on it and reports print it, so the two cannot disagree.
struct Assessment {
  std::vector<Finding> findings;
  std::vector<Goal> wanted; ///< What could settle a verdict that matters, the most useful first.
};

/// With `reversed`, the run's baseline takes the part of HEAD.
Assessment assess(const Evidence& evidence, model::Track track, bool reversed = false);

/// The numbers of rounds that sampling in `mode` goes on to while no verdict is near.
std::vector<std::uint32_t> looksOf(const model::Workload& workload, model::Mode mode);

Standard standardOf(const Evidence& evidence, model::Track track, model::Mode mode);

/// Whether HEAD fails more often than BASE, in a track where both mostly work.
Flakiness flakinessOf(const Evidence& evidence, model::Track track, bool reversed = false);

} // namespace irfarm::judge
