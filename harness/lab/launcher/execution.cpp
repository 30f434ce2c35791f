#include "harness/lab/launcher/execution.h"

#include "harness/base/support/error.h"
#include "harness/lab/launcher/counters.h"
#include "harness/lab/launcher/file_watch.h"
#include "harness/lab/launcher/process_tree.h"
#include "harness/lab/launcher/spawn.h"
#include "harness/lab/launcher/stopwatch.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace irfarm::launcher {
namespace {

/// The processes are counted every tenth of their time so far, within these bounds, or less often
/// where that would take over 1% of the core.
constexpr double shortestCheckSeconds = 0.005;
constexpr double longestCheckSeconds = 0.05;

/// At each wake-up of a launcher the kernel may switch between a duet's sides, which it would
/// otherwise do only every few milliseconds. Both launchers must wake, since Linux charges each to
/// its own side's group. A shorter slice is no quieter, and costs more.
constexpr double sliceSeconds = 500e-6;

// See Outcome::privateBytes.
constexpr double mostUnseenBytes = 512 << 10;
constexpr double mostKernelShare = 0.15;

double secondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
}

class Execution {
public:
  Execution(const LaunchHeader& request, std::string& text, ProcessTree& tree)
      : tree(tree), limits(request.limits), countsThreads(request.extras.countsThreads),
        outputFile(outputFileIn(text)), subject(spawn(request, text)),
        files(std::move(subject.watch),
              limits.isBuild ? fs::path(folderIn(text)).parent_path() : "") {}

  /// False if the launcher must stop.
  bool watch(int signals) {
    double nextCheck = shortestCheckSeconds;
    std::array<pollfd, 3> sources{
        {{signals, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}, {files.descriptor(), POLLIN, 0}}};
    while (true) {
      const double wait =
          limits.sharesCore ? sliceSeconds : std::max(nextCheck - clock.read(), 0.0);
      const timespec timeout{0, static_cast<long>(wait * 1e9)};
      ::ppoll(sources.data(), sources.size(), &timeout, nullptr);
      if ((sources[2].revents & POLLIN) != 0)
        files.answer();
      else if (sources[2].revents != 0)
        sources[2].fd = -1;
      if (sources[0].revents == 0 && sources[1].revents == 0 && clock.read() < nextCheck)
        continue;
      if (sources[1].revents != 0 || mustStop(signals)) {
        killAll();
        return false;
      }
      if (!reap())
        break;
      if (const double checked = clock.read(); checked >= nextCheck) {
        broken = brokenLimit();
        const double usual = std::clamp(checked / 10, shortestCheckSeconds, longestCheckSeconds);
        nextCheck =
            checked + std::clamp(100 * (clock.read() - checked), usual, Stopwatch::longestWait);
      }
      if (broken || (!subjectRuns && (limits.isBuild || !outcome.succeeded()))) {
        killAll();
        break;
      }
    }
    return !mustStop(signals);
  }

  Reply finish() {
    // The kernel knows the largest process's peak exactly, where a count only samples it.
    outcome.totals[metrics::memory] = std::max(peakCounted, largestPeak + besideLargest);
    // A limit may also have been passed since the last check.
    if (!broken)
      broken = exceeded(outcome.totals[metrics::wall], outcome.totals[metrics::cpu], largestPeak);
    outcome.ending = broken.value_or(outcome.ending);
    if (!std::isnan(queued))
      outcome.totals[metrics::blocked] =
          std::max(outcome.totals[metrics::wall] - outcome.totals[metrics::cpu] - queued, 0.0);
    outcome.overlapSeconds = std::max(outcome.overlapSeconds,
                                      outcome.totals[metrics::cpu] - outcome.totals[metrics::wall]);
    if (privateBytes > 0 && largestPeak <= largestCounted + mostUnseenBytes &&
        kernelSeconds <= mostKernelShare * outcome.totals[metrics::cpu])
      outcome.privateBytes = privateBytes;
    outcome.startError = lastStartError();
    outcome.wasSuspended |= clock.sawPause();
    outcome.wasWatched = files.sawAll();
    std::string accesses = files.text();
    outcome.accessBytes = accesses.size();
    return {outcome, std::move(accesses)};
  }

private:
  bool mustStop(int signals) {
    const Signals received = receiveSignals(signals);
    outcome.wasSuspended |= received.continued;
    return received.stop;
  }

  /// Collects the children that have ended, and says whether any remain.
  bool reap() {
    while (true) {
      siginfo_t ended{};
      if (::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0)
        return false;
      if (ended.si_pid == 0)
        return true;
      outcome.totals[metrics::wall] = clock.read();
      queued += queuedSeconds(std::to_string(ended.si_pid));
      rusage usage{};
      ::wait4(ended.si_pid, nullptr, 0, &usage);
      outcome.totals[metrics::cpu] += secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime);
      kernelSeconds += secondsOf(usage.ru_stime);
      largestPeak = std::max(largestPeak, static_cast<double>(usage.ru_maxrss) * 1024);
      if (subjectRuns && ended.si_pid == subject.pid) {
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

  void note(const ProcessTree::TreeUsage& treeUsage, double elapsed) {
    peakCounted = std::max(peakCounted, treeUsage.largestBytes + treeUsage.otherBytes);
    if (treeUsage.largestBytes >= largestCounted) {
      largestCounted = treeUsage.largestBytes;
      besideLargest = treeUsage.otherBytes;
    }
    if (files.descriptor() >= 0)
      privateBytes = std::max(privateBytes, ProcessTree::privateBytes(treeUsage));
    // Seen twice running, or a parent that has just started a child would count.
    const std::size_t runnable = std::exchange(lastRunnable, treeUsage.runnableThreads);
    if (const std::size_t threads = std::min(runnable, lastRunnable); threads > 1)
      outcome.overlapSeconds += static_cast<double>(threads - 1) * (elapsed - lastCounted);
    lastCounted = elapsed;
  }

  std::optional<Ending> brokenLimit() {
    if (limits.isBuild)
      return exceeded(clock.read(), 0, 0);
    const ProcessTree::TreeUsage treeUsage = tree.count(countsThreads);
    const double elapsed = clock.read();
    note(treeUsage, elapsed);
    const double cpu = outcome.totals[metrics::cpu] + treeUsage.cpuSeconds;
    if (treeUsage.members.size() > maxProcesses)
      return Ending::ForkedTooMany;
    if (subjectRuns || cpu > cpuWhenLastBusy) {
      lastBusy = elapsed;
      cpuWhenLastBusy = cpu;
    } else if (elapsed - lastBusy > idleOrphanSeconds) {
      return Ending::LeftProcesses;
    }
    return exceeded(elapsed, cpu, treeUsage.largestBytes + treeUsage.otherBytes);
  }

  void killAll() {
    // By groups, which a process that keeps forking cannot outrun.
    if (subjectRuns)
      ::kill(-subject.pid, SIGKILL);
    do {
      for (const pid_t pid : ProcessTree().count().members) {
        if (const pid_t group = ::getpgid(pid); group > 1 && group != ::getpgrp())
          ::kill(-group, SIGKILL);
        ::kill(pid, SIGKILL);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } while (reap());
  }

  ProcessTree& tree;
  Limits limits;
  bool countsThreads;
  const char* outputFile;
  Stopwatch clock;
  Spawned subject;
  FileWatch files;
  bool subjectRuns = true;
  double lastBusy = 0;
  double cpuWhenLastBusy = 0;
  double queued = 0;
  double lastCounted = 0;
  std::size_t lastRunnable = 0;
  double kernelSeconds = 0;
  // In bytes.
  double privateBytes = 0;
  double peakCounted = 0;
  double largestPeak = 0;
  double largestCounted = 0;
  double besideLargest = 0; ///< What the other processes held when `largestCounted` was seen.
  std::optional<Ending> broken;
  Outcome outcome;
};

} // namespace

Signals receiveSignals(int signals) {
  Signals received;
  for (signalfd_siginfo info{}; ::read(signals, &info, sizeof info) == sizeof info;)
    if (info.ssi_signo == SIGCHLD)
      received.continued |= info.ssi_code == CLD_CONTINUED;
    else
      (info.ssi_signo == SIGCONT ? received.continued : received.stop) = true;
  return received;
}

std::optional<Reply> execute(const LaunchHeader& request, std::string& text, int signals) {
  static ProcessTree tree;
  static const bool hasCounters = !whyNoCounters();
  if (::sched_setaffinity(0, sizeof request.cores, &request.cores) != 0)
    throwErrno("cannot pin a sample to its cores");
  std::vector<std::pair<model::Metric, ChildCounter>> counters;
  for (const model::Metric metric : model::totalMetrics)
    if (metric->hardwareEvent && hasCounters && !request.limits.isBuild)
      counters.emplace_back(metric, ChildCounter(PERF_TYPE_HARDWARE, *metric->hardwareEvent));
  tree.prepare();
  Execution execution(request, text, tree);
  if (!execution.watch(signals))
    return std::nullopt;
  Reply reply = execution.finish();
  for (const auto& [metric, counter] : counters)
    reply.outcome.totals[metric] = counter.read();
  return reply;
}

} // namespace irfarm::launcher
