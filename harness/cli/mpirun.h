#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace irfarm::cli {

/// Starts this program with `arguments` on that many ranks, and returns the job's exit status. The
/// ranks die with this process, and a signal to stop is passed on to them.
int runUnderMpirun(std::uint32_t ranks, const std::vector<std::string>& arguments);

/// Call in a rank. If runUnderMpirun started it, this ties its life to mpirun's.
/// Returns whether progress ends on a terminal, which a rank cannot see through mpirun's pipes.
bool joinJob();

} // namespace irfarm::cli
