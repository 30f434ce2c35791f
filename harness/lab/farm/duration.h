#pragma once

#include "harness/define/plan/experiment.h"
#include "harness/store/store.h"

namespace irfarm::farm {

struct Duration {
  double seconds = 0;               ///< Of work, over all ranks, if every first look decides.
  std::size_t tried = 0;            ///< The executions that it took to find out.
  std::vector<std::string> unknown; ///< Workloads that are left out of it.
};

/// How long an experiment should take. It goes by the suite's latest run in `store`. With `mayTry`,
/// the baseline is run for a few seconds on workloads that are new and write only where irfarm
/// says.
Duration estimateDuration(const plan::Experiment& experiment, const store::Store& store,
                          bool mayTry);

} // namespace irfarm::farm
