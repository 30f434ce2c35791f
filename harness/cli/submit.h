#pragma once

// What the commands that submit a Slurm job share.

#include "harness/cli/commands.h"
#include "harness/cluster/slurm.h"

namespace irfarm::cli {

/// With -n applied.
cluster::Profile profileOf(const JobOptions& options, const std::string& file);

/// Repeats the user's options after `command` and `flag`. It checks the suite, so that a mistake
/// does not wait in the queue.
cluster::Job jobOf(const JobOptions& options, const std::string& command, const std::string& flag,
                   const std::vector<GivenOption>& given);

} // namespace irfarm::cli
