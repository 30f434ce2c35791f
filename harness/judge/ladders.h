#pragma once

#include "harness/judge/comparison.h"

namespace irfarm::judge {

/// The scaling of one step of one workload: always of its total, and of each other series that is
/// large enough to show one. `sizes` holds the rows of each size, ascending.
std::vector<ScalingRow> scalingOf(const std::vector<Row>& startup,
                                  const std::vector<std::vector<Row>>& sizes,
                                  const model::Workload& workload, model::Step step, Basis basis);

} // namespace irfarm::judge
