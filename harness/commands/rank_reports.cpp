#include "harness/commands/rank_reports.h"

#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/commands/output.h"
#include "harness/lab/farm/placement.h"
#include "harness/lab/farm/stop_signal.h"
#include "harness/lab/farm/world.h"

#include <csignal>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace irfarm::commands {
namespace {

/// Reports hold no control characters, so no name of a user's can pass for this.
constexpr std::string_view mark = "\x1eirfarm ";

bool isSupervised = false;
/// Rank 0's, so that one rank which cannot reach it does not end the job for all.
std::optional<farm::Ticker> pulses;

bool isRankZero() { return farm::ownPlacement().rank == 0; }

void tell(const std::string& report) {
  try {
    emit(fmt::format("{}{}\n", mark, report));
  } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): nobody is left to tell.
  }
}

} // namespace

std::string RankReports::filter(std::string_view bytes) {
  pending += bytes;
  std::string passed;
  const std::vector<std::string_view> lines = split(pending, '\n');
  for (const std::string_view line : std::span(lines).first(lines.size() - 1)) {
    if (const std::size_t at = line.find(mark); at != std::string_view::npos)
      read(trim(line.substr(at + mark.size())));
    else
      passed.append(line).push_back('\n');
  }
  pending = std::string(lines.back());
  return passed;
}

void RankReports::read(std::string_view report) {
  const std::vector<std::string_view> words = split(report, ' ');
  if (words[0] == "started" && words.size() == 2) {
    hasStarted = true;
    rankZero = farm::LocalProcess(words[1]);
  } else if (words[0] == "alive") {
    missedAt.reset();
  } else if (words[0] == "orphaned") {
    missedAt = missedAt.value_or(std::chrono::steady_clock::now());
  } else if (words[0] == "ended" && words.size() == 4 && !status) {
    status = parseNumber<int>(words[1]);
    isUnfinished = words[2] != "0";
    isBroken = words[3] != "0";
  }
}

bool joinJob() {
  const char* supervisor = std::getenv(supervisorVariable);
  if (!supervisor) {
    const char* kind = std::getenv("TERM");
    return ::isatty(STDERR_FILENO) && !(kind && std::string_view(kind) == "dumb");
  }
  if (!std::exchange(isSupervised, true)) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    farm::watchForStop();
    // A batch script makes the scratch folder on the first node alone.
    std::error_code reportedOnUse;
    if (const char* scratch = std::getenv("TMPDIR"))
      fs::create_directories(scratch, reportedOnUse);
    if (isRankZero()) {
      tell("started " + farm::ownProcess());
      pulses.emplace(std::chrono::seconds(1), [] { tell("alive"); });
    }
  }
  return std::string_view(supervisor) == "terminal";
}

int leaveJob(int status) {
  pulses.reset();
  // Another rank fails only if it cannot start, or has lost rank 0.
  if (isSupervised && !isRankZero() && farm::wasInterrupted())
    tell("orphaned");
  else if (isSupervised && (isRankZero() || status != 0))
    tell(
        fmt::format("ended {} {:d} {:d}", status, farm::wasInterrupted(), farm::World::isBroken()));
  farm::World::leave(status, isSupervised);
  // The supervisor has the status. mpirun would take it for a fault, and print PMIx errors when it
  // announces that to ranks that have left.
  return isSupervised ? 0 : status;
}

} // namespace irfarm::commands
