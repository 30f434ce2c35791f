#pragma once

#include "harness/lab/farm/farm.h"

namespace irfarm::farm {

struct JobSettings {
  std::function<suite::Suite()> loadSuite; ///< Called on rank 0 alone.
  plan::Selection selection;
  std::filesystem::path store;
  std::optional<double> deadlineSeconds;
  bool isTerminal = false; ///< Whether standard error ends on one.
  bool explains = true;
};

/// Takes this process's part in a job: alone, or as one of the ranks that mpirun or srun started.
/// Rank 0 calls `lead` and returns its result. Other ranks return 0. Only rank 0 throws for bad
/// input.
int runJob(const JobSettings& options, const std::function<int(Farm&)>& lead);

} // namespace irfarm::farm
