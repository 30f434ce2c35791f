#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <sys/types.h>

namespace irfarm::cli {

/// Set for supervised ranks, to "terminal" or "log". Open MPI sends such names to other hosts.
inline constexpr const char* supervisorVariable = "OMPI_MCA_irfarm_supervisor";

/// What the ranks have told their supervisor, in lines of their standard output.
class RankReports {
public:
  /// Takes more of that output, and returns what is meant for the user.
  std::string filter(std::string_view bytes);
  /// The last line, if it has no end.
  const std::string& rest() const { return pending; }

  /// False where it runs on another host.
  bool isRankZeroDead() const;

  bool hasStarted = false;
  std::optional<int> status;
  bool isUnfinished = false; ///< Another job could go on from here.

private:
  void read(std::string_view report);

  std::string pending;
  pid_t rankZero = 0;
};

} // namespace irfarm::cli
