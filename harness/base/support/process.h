#pragma once

// Runs helper programs, such as git and sbatch. Subjects and builds go through the launcher.

#include "harness/base/support/files.h"

#include <map>
#include <span>
#include <vector>

namespace irfarm {

using Environment = std::map<std::string, std::string>;

/// This process's environment without MPI's variables, under which a child's own mpirun fails.
Environment inheritedEnvironment();

/// As NAME=VALUE, with `additions` taking precedence.
std::vector<std::string> listEnvironment(const Environment& inherited, Environment additions);

/// As exec takes them. They point into `strings`.
std::vector<char*> pointersTo(std::span<std::string> strings);

struct Process {
  std::vector<std::string> arguments; ///< The program first. They meet no shell.
  fs::path folder;                    ///< Empty for this process's.
  Environment environment;            ///< Added to `inherited`.
  Environment inherited = inheritedEnvironment();
  std::string input;
  /// With a timeout it runs in a session of its own, without a terminal, and its group is killed
  /// when the time is up.
  std::optional<double> timeoutSeconds;
};

struct ProcessResult {
  int status = 0; ///< The exit status, or 128 plus the signal.
  int signal = 0;
  bool timedOut = false;
  std::string output;
  std::string error;

  bool succeeded() const { return status == 0; }
  /// As "exited with status 2", "was killed by signal 11 (...)" or "timed out".
  std::string ending() const;
};

/// Waits for the program, but not for what it leaves running. Uses posix_spawn, which is safe after
/// MPI_Init. Throws InputError if the program cannot be started.
ProcessResult runProcess(const Process& process);

} // namespace irfarm
