#pragma once

#include "harness/base/support/process.h"
#include "harness/lab/launcher/launcher.h"

namespace irfarm::build {

/// The commit does not build. The message reads on from "the build", as "exited with status 2".
class BuildFailure : public std::runtime_error {
public:
  explicit BuildFailure(const std::string& message, bool timedOut = false)
      : std::runtime_error(message), timedOut(timedOut) {}
  bool timedOut;
};

/// What one build was seen to do.
struct Trace {
  std::vector<launcher::Access> accesses;
  double started = 0;  ///< Seconds since 1970.
  bool isWhole = true; ///< False if it used what the watch cannot see.
};

/// Runs the long steps of one build through a launcher, so that they keep to its cores, end with
/// the job, and write to one log.
struct CommandRunner {
  launcher::Launcher& launcher;
  std::vector<std::uint32_t> cores;
  fs::path log;
  double timeoutSeconds; ///< For each step.
  int cancelFd;

  /// Throws BuildFailure, whose message starts with `context`, or Interrupted.
  /// With `trace`, it is watched, and adds to that whatever comes of it.
  void run(const Process& process, const std::string& context = "", Trace* trace = nullptr) const;
  /// Adds a line of irfarm's own to the log.
  void note(const std::string& text) const;
  /// Until then, the log is for its owner's eyes alone.
  void maskLog() const;
  /// The log's last lines, as UTF-8.
  std::string logTail() const;
};

} // namespace irfarm::build
