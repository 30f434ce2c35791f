#pragma once

#include "harness/judge/assessment.h"

namespace irfarm::judge {

/// What the job can give a track.
struct Capacity {
  bool fitsTwice = true; ///< A node's memory holds both sides at once.
  bool hasSeveralCores = true;
};

/// The pairs that a shard takes when its first look decides. A lone subject takes that many
/// samples.
std::uint32_t leastPairs(const model::Run& run, model::Track track);

/// What `track` needs next, or nothing when it is done. It depends on the samples alone, so a
/// resumed run goes on as the first would have.
///
/// Under `auto`, a track starts with two solo pairs, which show whether the sides share files or
/// use several cores. The pairs of its method follow, and then whatever its assessment wants.
std::optional<Goal> nextGoal(const Evidence& evidence, model::Track track, Capacity room = {});

} // namespace irfarm::judge
