#pragma once

#include "harness/launcher/launcher.h"
#include "harness/measure/environment.h"
#include "harness/measure/task.h"
#include "harness/plan/commands.h"

#include <array>

namespace irfarm::measure {

/// A step that did not succeed, as it will be recorded.
struct Setback {
  record::Status status;
  record::Failure failure;
};

/// A rank's scratch folder, and a lane for each side of a pair: a launcher and a private folder.
/// The two folders' paths have equal length. Make it before MPI_Init, and use it from one thread.
class Workbench {
public:
  struct Lane {
    launcher::Launcher launcher;
    fs::path folder;

    Lane(const fs::path& launcherProgram, const fs::path& scratch, const char* name);
    void clear() const;
    /// Of the files in `folder`.
    std::uintmax_t bytes() const;
  };

  /// Once `cancelFd` is readable, waiting throws launcher::Interrupted.
  Workbench(const fs::path& launcherProgram, int cancelFd);

  const fs::path& scratch() const { return scratchFolder.path(); }
  Lane& lane(std::size_t index) { return lanes[index]; }

  /// `invocation` on the task's cores and GPUs, within the workload's limits.
  launcher::Launch prepare(const plan::Invocation& invocation, const Task& task,
                           const suite::Measure& limits) const;
  launcher::Outcome wait(Lane& lane) const { return lane.launcher.wait(cancelFd); }

  /// Runs something that is not measured, and says how it went wrong if it did.
  std::optional<Setback> runUntimed(Lane& lane, const launcher::Launch& launch) const;

  int cancellation() const { return cancelFd; }
  void throwIfCancelled() const { launcher::throwIfCancelled(cancelFd); }

  /// Whether the scratch disk is out of space, so that a failure says nothing of its subject.
  bool isFull() const;

private:
  TempFolder scratchFolder;
  std::array<Lane, 2> lanes;
  Environment environment = inheritedEnvironment();
  int cancelFd;
};

/// Nothing if it succeeded.
std::optional<Setback> setbackOf(const launcher::Outcome& outcome, const launcher::Launch& launch,
                                 const Workbench::Lane& lane);

/// The end of the lane's last standard error, from the start of a line.
std::string errorTail(const Workbench::Lane& lane);

} // namespace irfarm::measure
