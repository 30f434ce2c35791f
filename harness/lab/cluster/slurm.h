#pragma once

// A *profile* says what to ask of a Slurm cluster. From it and a command of irfarm's,
// batch_script.h writes a job that stops before its time limit, and is queued again to go on. This
// submits it.

#include "harness/lab/cluster/batch_script.h"

namespace irfarm::cluster {

struct Submitted {
  std::string id;
  fs::path log;
  /// If the job `waits`. A job that Slurm cancelled or killed is incomplete: 3.
  std::optional<int> status;
};

/// Makes the log folder, and gives the batch script to sbatch. Throws InputError, with sbatch's own
/// words, if that is missing or refuses.
Submitted submit(const Profile& profile, const Job& job);

/// Call inside a job. Queues it again, unless it is being cancelled or has been restarted `most`
/// times. `say` gets one line on the outcome, before Slurm ends this process.
void requeueOwnJob(std::uint32_t most, void (*say)(const std::string&));

} // namespace irfarm::cluster
