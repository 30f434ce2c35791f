#include "harness/launcher/execution.h"

#include "harness/launcher/counters.h"
#include "harness/launcher/process_tree.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace irfarm::launcher {
namespace {

/// Limits are checked this often, or less where a count of /proc would take over 1% of the core.
constexpr double checkIntervalSeconds = 0.05;

/// At each wake-up of a launcher the kernel may switch between a duet's sides, which it would
/// otherwise do only every few milliseconds. Both launchers must wake, since Linux charges each to
/// its own side's group. A shorter slice is no quieter, and costs more.
constexpr double sliceSeconds = 500e-6;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double secondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
}

/// How long a process that has ended, but is not yet reaped, waited for a core.
double queuedSeconds(pid_t pid) {
  const std::string text = tryReadFile("/proc/" + std::to_string(pid) + "/schedstat").value_or("");
  const auto fields = split(text, ' ');
  // A kernel that does not keep them prints zeros.
  if (fields.size() < 3 || trim(fields[2]) == "0")
    return Outcome::absent;
  return std::strtod(std::string(fields[1]).c_str(), nullptr) * 1e-9;
}

struct Program {
  const char* path;
  const char* folder;
  const char* outputFile;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  bool isBuild;
};

Program unpack(const Request& request, std::string& text) {
  std::vector<char*> strings;
  for (std::size_t at = 0; at < text.size(); at += std::strlen(&text[at]) + 1)
    strings.push_back(&text[at]);
  const auto arguments = strings.begin() + 3;
  const auto environment = arguments + static_cast<std::ptrdiff_t>(request.argumentCount);
  Program program{strings[0],
                  strings[1],
                  strings[2],
                  {arguments, environment},
                  {environment, strings.end()},
                  request.limits.isBuild};
  program.arguments.push_back(nullptr);
  program.environment.push_back(nullptr);
  return program;
}

/// In the child of vfork, so system calls alone.
[[noreturn]] void become(const Program& program) {
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::dup2(errorLogFd, STDERR_FILENO);
  const int input = ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  const int output =
      ::open(program.outputFile,
             O_WRONLY | O_CREAT | O_CLOEXEC | (program.isBuild ? O_APPEND : O_TRUNC), 0666);
  if (program.isBuild) {
    ::dup2(output, STDERR_FILENO);
    // The launcher's limit is for the scratch disk, and a build writes elsewhere.
    rlimit fileSize{};
    ::getrlimit(RLIMIT_FSIZE, &fileSize);
    fileSize.rlim_cur = fileSize.rlim_max;
    ::setrlimit(RLIMIT_FSIZE, &fileSize);
  }
  if (input >= 0 && output >= 0 && ::dup2(input, STDIN_FILENO) >= 0 &&
      ::dup2(output, STDOUT_FILENO) >= 0 && ::chdir(program.folder) == 0)
    ::execve(program.path, program.arguments.data(), program.environment.data());
  const char* cause = std::strerror(errno);
  for (const char* piece : {"cannot start ", program.path, ": ", cause, "\n"})
    if (::write(STDERR_FILENO, piece, std::strlen(piece)) < 0)
      break;
  ::_exit(127);
}

pid_t spawn(const Program& program) {
  // posix_spawn cannot ask for a signal when the parent dies.
  const pid_t pid = ::vfork(); // NOLINT(bugprone-unsafe-functions)
  if (pid == 0)
    become(program);
  if (pid < 0)
    throwErrno("cannot start a process");
  return pid;
}

class Execution {
public:
  Execution(const Limits& limits, const Program& program)
      : limits(limits), outputFile(program.outputFile), started(now()), subject(spawn(program)) {}

  /// False if the launcher must stop.
  bool watch(int signals) {
    double nextCheck = started + checkIntervalSeconds;
    std::array<pollfd, 2> sources{{{signals, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
    while (true) {
      const double wait = limits.sharesCore ? sliceSeconds : std::max(nextCheck - now(), 0.0);
      const timespec timeout{0, static_cast<long>(wait * 1e9)};
      if (::ppoll(sources.data(), sources.size(), &timeout, nullptr) == 0 && now() < nextCheck)
        continue;
      if (sources[1].revents != 0 || receivedStop(signals)) {
        killAll();
        return false;
      }
      if (!reap())
        break;
      if (const double checked = now(); checked >= nextCheck) {
        broken = brokenLimit();
        nextCheck = checked + std::clamp(100 * (now() - checked), checkIntervalSeconds,
                                         4 * checkIntervalSeconds);
      }
      if (broken || (!subjectRuns && (limits.isBuild || !outcome.succeeded()))) {
        killAll();
        break;
      }
    }
    return true;
  }

  Outcome finish() {
    // A limit may also have been passed since the last check.
    if (!broken)
      broken = exceeded(outcome.wallSeconds, outcome.cpuSeconds, outcome.peakRssBytes);
    outcome.ending = broken.value_or(outcome.ending);
    if (!std::isnan(queued))
      outcome.blockedSeconds = std::max(outcome.wallSeconds - outcome.cpuSeconds - queued, 0.0);
    return outcome;
  }

private:
  /// Collects the children that have ended, and says whether any remain.
  bool reap() {
    while (true) {
      siginfo_t ended{};
      if (::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0)
        return false;
      if (ended.si_pid == 0)
        return true;
      outcome.wallSeconds = now() - started;
      queued += queuedSeconds(ended.si_pid);
      rusage usage{};
      ::wait4(ended.si_pid, nullptr, 0, &usage);
      outcome.cpuSeconds += secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime);
      outcome.peakRssBytes =
          std::max(outcome.peakRssBytes, static_cast<double>(usage.ru_maxrss) * 1024);
      if (subjectRuns && ended.si_pid == subject) {
        subjectRuns = false;
        outcome.ending = ended.si_code == CLD_EXITED ? Ending::Exited : Ending::Signalled;
        outcome.code = ended.si_status;
      }
    }
  }

  std::optional<Ending> exceeded(double elapsed, double cpu, double residentBytes) const {
    // A partner on the core can have delayed it by at most its own CPU time.
    if ((limits.sharesCore ? std::max(cpu, elapsed - cpu) : elapsed) > limits.seconds)
      return Ending::Timeout;
    struct stat log{};
    if (limits.isBuild)
      return ::stat(outputFile, &log) == 0 && std::cmp_greater(log.st_size, maxBuildLogBytes)
                 ? std::optional(Ending::Flooded)
                 : std::nullopt;
    if (residentBytes > static_cast<double>(limits.residentBytes))
      return Ending::OutOfMemory;
    if (::fstat(errorLogFd, &log) == 0 && std::cmp_greater(log.st_size, maxErrorBytes))
      return Ending::Flooded;
    return std::nullopt;
  }

  std::optional<Ending> brokenLimit() {
    if (limits.isBuild)
      return exceeded(now() - started, 0, 0);
    const ProcessTree::Census census = tree.count();
    const double cpu = outcome.cpuSeconds + census.cpuSeconds;
    if (census.members.size() > maxProcesses)
      return Ending::ForkedTooMany;
    if (subjectRuns || cpu > cpuWhenLastBusy) {
      lastBusy = now();
      cpuWhenLastBusy = cpu;
    } else if (now() - lastBusy > idleOrphanSeconds) {
      return Ending::LeftProcesses;
    }
    return exceeded(now() - started, cpu, census.residentBytes);
  }

  void killAll() {
    // By groups, which a process that keeps forking cannot outrun.
    if (subjectRuns)
      ::kill(-subject, SIGKILL);
    do {
      for (const pid_t pid : ProcessTree().count().members) {
        if (const pid_t group = ::getpgid(pid); group > 1 && group != ::getpgrp())
          ::kill(-group, SIGKILL);
        ::kill(pid, SIGKILL);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } while (reap());
  }

  ProcessTree tree;
  Limits limits;
  const char* outputFile;
  double started;
  pid_t subject;
  bool subjectRuns = true;
  double lastBusy = started;
  double cpuWhenLastBusy = 0;
  double queued = 0;
  std::optional<Ending> broken;
  Outcome outcome;
};

} // namespace

bool receivedStop(int signals) {
  bool stop = false;
  for (signalfd_siginfo info{}; ::read(signals, &info, sizeof info) == sizeof info;)
    stop |= info.ssi_signo != SIGCHLD;
  return stop;
}

std::optional<Outcome> execute(const Request& request, std::string& text, int signals) {
  static const bool hasCounters = !whyNoCounters();
  if (::sched_setaffinity(0, sizeof request.cores, &request.cores) != 0)
    throwErrno("cannot pin a sample to its cores");
  std::optional<ChildCounter> instructions;
  std::optional<ChildCounter> cycles;
  if (hasCounters && !request.limits.isBuild) {
    instructions.emplace(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
    cycles.emplace(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
  }
  Execution execution(request.limits, unpack(request, text));
  if (!execution.watch(signals))
    return std::nullopt;
  Outcome outcome = execution.finish();
  if (instructions && cycles) {
    outcome.instructions = instructions->read();
    outcome.cycles = cycles->read();
  }
  return outcome;
}

} // namespace irfarm::launcher
