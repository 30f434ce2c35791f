#include "harness/commands/supervisor.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/process.h"
#include "harness/base/support/text.h"
#include "harness/commands/output.h"
#include "harness/lab/cluster/slurm.h"
#include "harness/lab/farm/mpi_settings.h"
#include "harness/lab/farm/world.h"

#include <array>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irfarm::commands {
namespace {

using Clock = std::chrono::steady_clock;

/// What rank 0 gets to speak once it is missed, and a launcher to end by itself or on SIGTERM.
constexpr std::chrono::seconds grace(5);
/// How long output takes from a rank to here, at worst.
constexpr std::chrono::seconds lastOutputDelay(1);

[[noreturn]] void becomeLauncher(std::vector<std::string>& command, int output) {
  farm::setMpiDefaults();
  ::setenv(supervisorVariable, joinJob() ? "terminal" : "log", 1);
  if (styleFor().hasColour)
    ::setenv(colourVariable, "1", 1);
  // In a session of its own, Ctrl-C does not reach it, and so does not kill ranks that are
  // publishing.
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(output, STDOUT_FILENO);
  // Open MPI takes a full path in argv[0] as --prefix, and would put that first on subjects' PATH.
  // MPICH needs it, or it looks for its helper beside the first mpirun on PATH.
  const std::string program = command[0];
  if (farm::World::isOpenMpi())
    command[0] = fs::path(program).filename();
  ::execv(program.c_str(), pointersTo(command).data());
  std::perror(program.c_str());
  ::_exit(127);
}

class Supervisor {
public:
  /// `command` starts with the launcher's full path.
  explicit Supervisor(std::vector<std::string> command) {
    sigset_t watched;
    ::sigemptyset(&watched);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGUSR1})
      ::sigaddset(&watched, signal);
    std::signal(SIGCHLD, SIG_DFL);
    ::sigprocmask(SIG_BLOCK, &watched, nullptr);
    signals = Descriptor(::signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC));
    std::array<int, 2> ends{};
    if (!signals || ::pipe2(ends.data(), O_CLOEXEC) != 0)
      throwErrno("cannot start " + command[0]);
    output = Descriptor(ends[0]);
    const Descriptor written(ends[1]);
    ::fcntl(output.get(), F_SETFL, O_NONBLOCK);
    launcher = ::fork();
    if (launcher < 0)
      throwErrno("cannot start " + command[0]);
    if (launcher == 0)
      becomeLauncher(command, written.get());
    std::signal(SIGPIPE, SIG_IGN);
  }

  /// Returns the job's exit status.
  int wait() {
    int status = 0;
    while (::waitpid(launcher, &status, WNOHANG) == 0) {
      std::array watched{pollfd{signals.get(), POLLIN, 0}, pollfd{output.get(), POLLIN, 0}};
      ::poll(watched.data(), watched.size(), 500);
      relayOutput();
      relaySignals();
      endStragglers();
    }
    relayOutput();
    print(reports.rest());
    return statusOf(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  }

  /// It ran out of time, or died, and nobody asked for its end.
  bool shouldGoOn() const {
    return endRequests == 0 && reports.hasStarted && (!reports.status || reports.isUnfinished);
  }

private:
  void print(const std::string& text) {
    try {
      if (canPrint)
        emit(text);
    } catch (const std::system_error& error) {
      warn(error.what());
      canPrint = false;
    }
  }

  void relayOutput() {
    std::array<char, 1 << 16> bytes{};
    ssize_t count = 0;
    while ((count = ::read(output.get(), bytes.data(), bytes.size())) > 0)
      print(reports.filter({bytes.data(), static_cast<std::size_t>(count)}));
    if (count == 0)
      output = Descriptor();
  }

  /// Launchers forward SIGUSR1, on which the job publishes and ends. A second request insists.
  void relaySignals() {
    for (signalfd_siginfo info{}; ::read(signals.get(), &info, sizeof info) > 0;) {
      owesStop |= info.ssi_signo != SIGCHLD;
      if ((info.ssi_signo == SIGINT || info.ssi_signo == SIGTERM) && ++endRequests > 1)
        terminate();
    }
    if (owesStop && reports.hasStarted) {
      ::kill(launcher, SIGUSR1);
      owesStop = false;
    } else if (owesStop && endRequests > 0) {
      terminate(); // Nothing has begun that could be published.
    }
  }

  /// A launcher would wait for ever for a host that is cut off.
  void endStragglers() {
    if (reports.status && !endedAt)
      endedAt = Clock::now();
    if (endedAt ? Clock::now() > *endedAt + (reports.isBroken ? lastOutputDelay : grace)
                : isRankZeroLost())
      terminate();
    if (terminatedAt && Clock::now() > *terminatedAt + grace)
      ::kill(launcher, SIGKILL);
  }

  bool isRankZeroLost() {
    if (reports.missedAt && Clock::now() > *reports.missedAt + grace)
      return true;
    if (!reports.rankZero.isDead())
      return false;
    // Its last output may still be on its way, and mpirun crashes if it is told to end a job that
    // it is already ending.
    diedAt = diedAt.value_or(Clock::now());
    return Clock::now() > *diedAt + 3 * lastOutputDelay;
  }

  void terminate() {
    if (terminatedAt)
      return;
    terminatedAt = Clock::now();
    ::kill(launcher, SIGTERM);
  }

  int statusOf(int launcherStatus) const {
    if (reports.status)
      return *reports.status == Fine && !canPrint ? Incomplete : *reports.status;
    if (!reports.hasStarted && launcherStatus == BadInput)
      return BadInput;
    warn(reports.hasStarted
             ? "the job ended before rank 0 had finished. --resume continues from the samples that "
               "it recorded"
             : fmt::format("the launcher ended with status {}, and rank 0 was never heard from. "
                           "OMPI_MCA_orte_execute_quiet=0 shows mpirun's messages",
                           launcherStatus));
    return Incomplete;
  }

  Descriptor signals;
  Descriptor output;
  pid_t launcher = 0;
  RankReports reports;
  int endRequests = 0;
  bool owesStop = false;
  bool canPrint = true;
  std::optional<Clock::time_point> endedAt;
  std::optional<Clock::time_point> diedAt;
  std::optional<Clock::time_point> terminatedAt;
};

} // namespace

int runUnderMpirun(std::uint32_t ranks, const std::vector<std::string>& arguments) {
  const std::optional<std::string> mpirun = farm::World::mpirun();
  if (!mpirun)
    throw InputError("-n needs the mpirun of " + farm::World::library() + ", which is not on PATH");
  std::vector<std::string> command{*mpirun, "-n", std::to_string(ranks), ownExecutable()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  farm::skipUnneededFabrics();
  return Supervisor(std::move(command)).wait();
}

int supervise(const std::vector<std::string>& arguments) {
  const auto requeues =
      arguments.size() < 4 ? std::nullopt : parseNumber<std::uint32_t>(arguments[1]);
  if (!requeues || arguments[0] != "--requeues" || arguments[2] != "--")
    throw InputError("usage: irfarm supervise --requeues N -- LAUNCHER... irfarm COMMAND...");
  std::vector<std::string> command(arguments.begin() + 3, arguments.end());
  std::optional<fs::path> launcher = findProgram(command[0]);
  if (command[0] == "mpirun" && !(launcher && farm::World::fits(*launcher)))
    launcher = farm::World::mpirun();
  if (!launcher)
    throw InputError(fmt::format("the launcher '{}' is not on PATH", command[0]));
  command[0] = *launcher;
  Supervisor supervisor(std::move(command));
  const int status = supervisor.wait();
  if (requeues > 0 && supervisor.shouldGoOn())
    cluster::requeueOwnJob(*requeues, warn);
  return status;
}

} // namespace irfarm::commands
