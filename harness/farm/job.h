#pragma once

#include "harness/plan/plan.h"

#include <functional>

namespace irfarm::farm {

struct JobOptions {
  std::function<plan::Plan()> loadPlan; ///< Called on every rank.
  std::filesystem::path store;
  bool resume = false;
  std::optional<double> deadlineSeconds;
  bool isTerminal = false; ///< Whether standard error ends on one.
};

/// Takes this process's part in a job: alone, or as one of the ranks that mpirun or srun started.
/// On rank 0, `report` is given the run and whether it was published, and its result is returned.
/// Other ranks return 0. Only rank 0 throws for bad input.
int runJob(const JobOptions& options, const std::function<int(const record::Run&, bool)>& report);

} // namespace irfarm::farm
