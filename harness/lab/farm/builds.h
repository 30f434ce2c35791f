#pragma once

#include "harness/lab/farm/rank_pool.h"

namespace irfarm::farm {

/// Has the ranks build `orders`, which lack their cores, and returns the outcomes in that order. A
/// node's cores are split among its builds. Throws Stopped.
std::vector<build::Outcome> buildAll(const std::vector<build::Order>& orders, bool oneAtATime,
                                     const std::vector<measure::NodeShare>& ranks,
                                     RankPool& rankPool, Progress& progress);

} // namespace irfarm::farm
