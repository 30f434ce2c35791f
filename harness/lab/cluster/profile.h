#pragma once

#include "harness/base/support/files.h"

#include <cstdint>
#include <vector>

namespace irfarm::cluster {

/// What a job asks of a Slurm cluster. What is empty or absent is left to the cluster's defaults.
struct Profile {
  enum class Launcher { Mpirun, Srun, Custom };

  std::string partition;
  std::string account;
  std::optional<std::uint32_t> nodes;
  std::optional<std::uint32_t> ranksPerNode;
  std::optional<std::uint32_t> ranks;     ///< In all: from -n, never from the file.
  std::string gpusPerNode;                ///< "4" or "a100:4".
  std::optional<std::uint64_t> memoryMiB; ///< Of each node. 0 is all of it.
  std::optional<std::uint64_t> minutes;   ///< 0 is unlimited.
  std::vector<std::string> modules;
  Launcher launcher = Launcher::Mpirun;
  std::vector<std::string> customLauncher;
  std::string scratch;                         ///< See scratch.h.
  std::vector<std::vector<std::string>> extra; ///< The words of each further option of sbatch.
  std::uint32_t requeues = 3;                  ///< How often an unfinished job queues itself again.
};

/// Throws InputError with every problem of the file.
Profile loadProfile(const fs::path& path);

} // namespace irfarm::cluster
