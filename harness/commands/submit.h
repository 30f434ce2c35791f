#pragma once

// What the commands that submit a Slurm job share.

#include "harness/commands/commands.h"
#include "harness/lab/cluster/slurm.h"

namespace irfarm::commands {

/// With -n applied.
cluster::Profile profileOf(const JobOptions& options, const std::string& file);

/// Repeats the user's options after `command` and `flag`. It checks the suite, so that a mistake
/// does not wait in the queue.
cluster::Job jobOf(const JobOptions& options, const std::string& command, const std::string& flag,
                   const std::vector<GivenOption>& given);

/// Fetches what the revisions need, since a compute node may have no network, and queues the job.
int submitJob(const JobOptions& options, const std::vector<std::string>& revisions,
              const cluster::Profile& profile, const cluster::Job& job, bool isDryRun = false);

} // namespace irfarm::commands
