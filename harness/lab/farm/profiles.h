#pragma once

#include "harness/define/plan/plan.h"
#include "harness/lab/farm/rank_pool.h"
#include "harness/lab/farm/resources.h"
#include "harness/store/store.h"

namespace irfarm::farm {

/// Once a run has all its samples, profiles the cases that the judge wants explained, until their
/// causes are sure. A case that cannot be profiled is only reported, and its verdict stands.
void takeProfiles(store::OpenRun& open, plan::Explain explain, Resources resources,
                  RankPool& rankPool, Progress& progress);

} // namespace irfarm::farm
