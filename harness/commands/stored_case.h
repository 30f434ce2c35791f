#pragma once

// What `explain` and `repro` share: getting from a stored comparison back to its suite.

#include "harness/commands/commands.h"
#include "harness/lab/farm/farm.h"

namespace irfarm::commands {

/// Leaves only the cases that match, and the ladders of their workloads. Throws InputError if a
/// pattern matches none.
void narrow(judge::Comparison& comparison, const std::vector<std::string>& only);

/// The job that measures the comparison's subjects again, with its revisions. Throws InputError if
/// no suite file made it.
RunOptions jobOf(const judge::Comparison& comparison, const std::string& store);

/// Measures and stores the cases that `job` selects, after building its revisions.
void measureAgain(const RunOptions& job, plan::Explain explain, farm::Reuse reuse);

} // namespace irfarm::commands
