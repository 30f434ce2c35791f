#pragma once

// Both ends of what ranks tell their supervisor.

#include "harness/lab/farm/liveness.h"

#include <optional>
#include <string>
#include <string_view>

namespace irfarm::commands {

/// Set for supervised ranks, to "terminal" or "log". Open MPI sends such names to other hosts.
inline constexpr const char* supervisorVariable = "OMPI_MCA_irfarm_supervisor";

/// Set for them if the supervisor's output may have colour.
inline constexpr const char* colourVariable = "OMPI_MCA_irfarm_colour";

/// Call in a rank, before MPI starts. Under a supervisor this ties its life to the launcher's.
/// Returns whether progress ends on a terminal, which a rank cannot see through mpirun's pipes.
bool joinJob();

/// Call last, with the command's exit status. It ends MPI, and returns the status to exit with.
int leaveJob(int status);

/// What the ranks have told their supervisor, in lines of their standard output.
class RankReports {
public:
  /// Takes more of that output, and returns what is meant for the user.
  std::string filter(std::string_view bytes);
  /// The last line, if it has no end.
  const std::string& rest() const { return pending; }

  bool hasStarted = false;
  farm::LocalProcess rankZero;
  /// When another rank lost touch with rank 0, if rank 0 has said nothing since.
  std::optional<std::chrono::steady_clock::time_point> missedAt;
  std::optional<int> status;
  bool isUnfinished = false; ///< Another job could go on from here.
  bool isBroken = false;     ///< A rank is lost, so the launcher may never end.

private:
  void read(std::string_view report);

  std::string pending;
};

} // namespace irfarm::commands
