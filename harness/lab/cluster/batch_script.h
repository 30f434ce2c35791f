#pragma once

#include "harness/lab/cluster/profile.h"

namespace irfarm::cluster {

/// One command of this program, to be run on every rank in the present working folder.
struct Job {
  std::string name;
  /// After the program. The command must take --deadline, which is added or shortened to fit the
  /// time limit, and must continue its work when it is started again.
  std::vector<std::string> arguments;
  fs::path logFolder;
  bool isSingleton = false; ///< It waits for the user's other jobs of this name.
  bool waits = false;       ///< `submit` returns only when the job has ended.
};

/// Throws InputError for a log folder that Slurm cannot name.
std::string batchScript(const Profile& profile, const Job& job);

/// The words of each of that script's #SBATCH lines. It throws likewise.
std::vector<std::vector<std::string>> sbatchOptions(const Profile& profile, const Job& job);

/// Where Slurm writes what the job prints.
fs::path logFile(const Job& job, std::string_view jobId);

} // namespace irfarm::cluster
