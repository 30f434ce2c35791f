#pragma once

// Fits an experiment to what the ranks have.

#include "harness/define/plan/plan.h"
#include "harness/lab/measure/node.h"

namespace irfarm::farm {

plan::Hardware hardwareOf(const std::vector<measure::NodeShare>& ranks);

/// Gives an instrument to each workload whose metric some rank has no counter for, since all must
/// count in one way. Throws InputError if there is none, or a rank lacks it.
void chooseInstruments(plan::Experiment& experiment, const std::vector<measure::NodeShare>& ranks);

} // namespace irfarm::farm
