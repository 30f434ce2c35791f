#pragma once

// A supervisor starts mpirun or srun, and stays outside the job. Told to outlive a lost rank, they
// hide exit statuses and may wait for ever, so the ranks report to it through standard output.

#include "harness/commands/rank_reports.h"

#include <cstdint>
#include <string>
#include <vector>

namespace irfarm::commands {

/// Starts this program with `arguments` on that many ranks, and returns the job's exit status. The
/// ranks die with this process, and a signal to stop is passed on to them.
int runUnderMpirun(std::uint32_t ranks, const std::vector<std::string>& arguments);

/// `irfarm supervise --requeues N -- LAUNCHER...`, as batch scripts call it. As above with any
/// launcher, and queues the Slurm job again if its work is unfinished.
int supervise(const std::vector<std::string>& arguments);

} // namespace irfarm::commands
