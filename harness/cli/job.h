#pragma once

#include "harness/cli/commands.h"
#include "harness/farm/farm.h"

namespace irfarm::cli {

/// With this installation as the default `{prefix}`.
suite::Suite loadSuite(const JobOptions& options);

/// Starts mpirun if -n asks for it, or else takes this process's part in the job. Rank 0 calls `lead`.
int runJob(const JobOptions& options, const std::function<int(farm::Farm&)>& lead);

} // namespace irfarm::cli
