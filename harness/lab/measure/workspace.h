#pragma once

#include "harness/define/plan/commands.h"
#include "harness/lab/launcher/launcher.h"
#include "harness/lab/measure/environment.h"
#include "harness/lab/measure/task.h"

#include <array>

namespace irfarm::measure {

/// A step that did not succeed, as it will be recorded.
struct StepFailure {
  model::Status status;
  model::Failure failure;
};

/// A rank's scratch folder, and a runner for each side of a pair: a launcher and a private folder.
/// The two folders' paths have equal length. Make it before MPI_Init, and use it from one thread.
class Workspace {
public:
  struct Runner {
    launcher::Launcher launcher;
    fs::path folder;

    Runner(const fs::path& launcherProgram, const fs::path& scratch, const char* name);
    void clear() const;
    /// Of the files in `folder`.
    std::uintmax_t bytes() const;
  };

  /// Once `cancelFd` is readable, waiting throws Interrupted.
  Workspace(const fs::path& launcherProgram, int cancelFd);

  const fs::path& scratch() const { return scratchFolder.path(); }
  Runner& runner(std::size_t index) { return runners[index]; }

  /// `invocation` on the task's cores and GPUs, within the workload's limits.
  launcher::Launch prepare(const plan::Invocation& invocation, const Task& task,
                           const suite::Measure& limits) const;
  launcher::Outcome wait(Runner& runner) const { return runner.launcher.wait(cancelFd); }

  /// Runs something that is not measured, and says how it went wrong if it did.
  std::optional<StepFailure> runUntimed(Runner& runner, const launcher::Launch& launch) const;

  int cancellation() const { return cancelFd; }
  void throwIfCancelled() const { irfarm::throwIfCancelled(cancelFd); }

  /// Whether the scratch disk is out of space, so that a failure says nothing of its subject.
  bool isFull() const;

private:
  TempFolder scratchFolder;
  std::array<Runner, 2> runners;
  Environment environment = inheritedEnvironment();
  int cancelFd;
};

/// Nothing if it succeeded.
std::optional<StepFailure> failureOf(const launcher::Outcome& outcome,
                                     const launcher::Launch& launch,
                                     const Workspace::Runner& runner);

/// The end of the runner's last standard error, from the start of a line.
std::string errorTail(const Workspace::Runner& runner);

} // namespace irfarm::measure
