#include "harness/cli/rank_reports.h"

#include "harness/cli/mpirun.h"
#include "harness/farm/stop_signal.h"
#include "harness/support/files.h"
#include "harness/support/text.h"

#include <charconv>
#include <csignal>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace irfarm::cli {
namespace {

/// Reports hold no control characters, so no name of a user's can pass for this.
constexpr std::string_view mark = "\x1eirfarm ";

bool isSupervised = false;

/// Equal for two processes that mean the same by a process id.
std::string processSpace() {
  std::error_code unknown;
  return std::string(trim(tryReadFile("/proc/sys/kernel/random/boot_id").value_or(""))) +
         fs::read_symlink("/proc/self/ns/pid", unknown).string();
}

bool isRankZero() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"})
    if (const char* rank = std::getenv(name))
      return std::string_view(rank) == "0";
  return true;
}

void tell(const std::string& report) {
  fmt::print("{}{}\n", mark, report);
  std::fflush(stdout);
}

int numberIn(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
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
  if (words.size() != 3)
    return;
  if (words[0] == "started") {
    hasStarted = true;
    rankZero = words[2] == processSpace() ? numberIn(words[1]) : 0;
  } else if (!status) {
    status = numberIn(words[1]);
    isUnfinished = words[2] == "unfinished";
  }
}

bool RankReports::isRankZeroDead() const {
  return rankZero > 0 && ::kill(rankZero, 0) != 0 && errno == ESRCH;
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
    if (isRankZero())
      tell(fmt::format("started {} {}", ::getpid(), processSpace()));
  }
  return std::string_view(supervisor) == "terminal";
}

int leaveJob(int status) {
  if (isSupervised && isRankZero())
    tell(fmt::format("ended {} {}", status, farm::stopSignal() ? "unfinished" : "finished"));
  return status;
}

} // namespace irfarm::cli
