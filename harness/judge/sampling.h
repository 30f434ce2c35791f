#pragma once

#include "harness/judge/evidence.h"

namespace irfarm::judge {

/// Sample in `mode` until it has this many rounds.
struct Goal {
  record::Mode mode;
  std::uint32_t rounds;
};

/// What `track` needs next, or nothing when it is done. It depends on the samples alone, so a
/// resumed run goes on as the first would have. Without `duetFits`, `auto` starts no duet.
std::optional<Goal> nextGoal(const Evidence& evidence, record::Track track, bool duetFits = true);

} // namespace irfarm::judge
