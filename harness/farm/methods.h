#pragma once

// What a plan leaves open until it is known what the ranks have.

#include "harness/farm/progress.h"
#include "harness/measure/node.h"
#include "harness/plan/plan.h"

namespace irfarm::farm {

/// All ranks count instructions one way, or their counts would not be comparable.
void chooseCounters(record::Run& run, const std::vector<measure::Allowance>& ranks,
                    Progress& progress);

/// Runs `target = "auto"` on GPUs if some rank has them, and else on the host. If any workload runs
/// on them, a rank whose driver does not work loses its GPUs. Throws InputError if a workload asks
/// for `cuda` and no rank has it.
void chooseTargets(plan::Plan& plan, std::vector<measure::Allowance>& ranks, Progress& progress);

} // namespace irfarm::farm
