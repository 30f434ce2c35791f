#pragma once

#include "harness/lab/launcher/launcher.h"

#include <future>

namespace irfarm::shrink {

/// A reducer, running within limits in a folder of its own. Its test is a script that hands the
/// candidate to this process and waits, so that measurements, the cache and the best result are all
/// in one place, and the reducer can be ended at any time. Destroying this ends it.
class ReducerProcess {
public:
  static constexpr const char* testProgram = "./is-slow";

  /// Writes the input into `folder()`.
  ReducerProcess(const fs::path& fileName, const std::string& text);
  ReducerProcess(const ReducerProcess&) = delete;
  ReducerProcess& operator=(const ReducerProcess&) = delete;
  ~ReducerProcess();

  const fs::path& folder() const { return scratch.path(); }
  void start(const fs::path& program, std::vector<std::string> arguments, double seconds);

  /// The next candidate, or nothing once the reducer has ended. Throws Interrupted after a signal.
  std::optional<std::string> next();
  /// On the last candidate.
  void answer(bool isSlow);
  /// Once it has ended: what went wrong, or nothing.
  std::string failure();

private:
  TempFolder scratch;
  Descriptor scratchHandle;
  Descriptor requests; ///< Each is a line with the script's process id. An empty one is the end.
  Descriptor giveUp;
  Descriptor reply;
  launcher::Launcher launcher;
  launcher::Limits limits;
  std::future<launcher::Outcome> outcome;
};

} // namespace irfarm::shrink
