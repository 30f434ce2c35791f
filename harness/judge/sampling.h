#pragma once

#include "harness/judge/assessment.h"

namespace irfarm::judge {

/// What the job can give a track.
struct Room {
  bool fitsTwice = true; ///< A node's memory holds both sides at once.
  bool hasSeveralCores = true;
};

/// What `track` needs next, or nothing when it is done. It depends on the samples alone, so a
/// resumed run goes on as the first would have.
///
/// Under `auto`, a track starts with two solo pairs, which show whether the sides share files or
/// use several cores. The pairs of its method follow, and then whatever its assessment wants.
std::optional<Goal> nextGoal(const Evidence& evidence, record::Track track, Room room = {});

} // namespace irfarm::judge
