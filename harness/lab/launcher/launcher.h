#pragma once

// Subjects are started by irfarm-launcher, a small process of its own, since a child of a rank
// would inherit that rank's memory and MPI's state. It pins, limits and times one process tree at a
// time, and can watch which files that uses. This is its client.

#include "harness/base/support/files.h"
#include "harness/base/support/stopping.h"
#include "harness/lab/launcher/protocol.h"

#include <stdexcept>
#include <vector>

namespace irfarm::launcher {

struct Launch {
  fs::path program;
  std::vector<std::string> arguments;
  std::vector<std::string> environment; ///< As NAME=VALUE.
  fs::path folder;
  fs::path outputFile = "/dev/null";
  std::vector<std::uint32_t> cores;
  Limits limits;
  Extras extras;
};

struct Access {
  Use use;
  fs::path path; ///< Absolute, and as the subject spelled it.
};

/// One irfarm-launcher process, which runs one subject at a time. When this object or its process
/// ends, even by `kill -9`, the launcher kills the subject and removes `scratch`.
class Launcher {
public:
  /// Call before MPI_Init.
  Launcher(const fs::path& launcherProgram, const fs::path& scratch);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  void start(const Launch& launch);
  /// Throws Interrupted if the launcher died, or `cancelFd` became readable, and std::system_error
  /// if the machine lacked the descriptors or memory to start the program.
  Outcome wait(int cancelFd = -1);
  /// After Interrupted: returns once the subject's processes are gone. Nothing more can be started.
  void abandon();

  /// The last execution's standard error, or its last `maxBytes`.
  std::string errorText(std::size_t maxBytes) const;

  /// The files that the last execution used, if it was watched.
  std::vector<Access> accesses() const;

private:
  std::string accessText;
  Descriptor socket;
  Descriptor errorLog;
  pid_t pid = 0;
  bool isExecuting = false;
  bool isAbandoned = false;
};

/// The irfarm-launcher beside this program.
inline fs::path installedLauncher() { return ownExecutable().replace_filename("irfarm-launcher"); }

/// What went wrong, as "crashed with SIGSEGV", for an outcome that did not succeed.
std::string describe(const Outcome& outcome, const Limits& limits);

} // namespace irfarm::launcher
