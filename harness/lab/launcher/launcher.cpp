#include "harness/lab/launcher/launcher.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irfarm::launcher {
namespace {

constexpr const char* launcherGone = "the launcher was stopped";

pid_t spawnLauncher(std::string program, std::string scratch, int socket, int errorLog) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, errorLog, errorLogFd);
  // Its own session keeps it alive, to clean up, when the harness's whole group is killed.
  posix_spawnattr_t attributes;
  sigset_t all;
  ::sigfillset(&all);
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const std::array<char*, 3> arguments{program.data(), scratch.data(), nullptr};
  const int error =
      ::posix_spawn(&pid, program.c_str(), &actions, &attributes, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start " + program);
  return pid;
}

constexpr int shutdownMilliseconds = 500;

bool mayBeShutdown(const Outcome& outcome) {
  // A shell reports its child's signal as 128 and up.
  const int signal = outcome.ending == Ending::Signalled ? outcome.code : outcome.code - 128;
  return signal == SIGTERM || signal == SIGINT || signal == SIGUSR1 || signal == SIGHUP ||
         signal == SIGKILL;
}

std::string describeSignal(int signal) {
  switch (signal) {
  case SIGKILL:
    return "was killed by SIGKILL, as the kernel does when memory runs out";
  case SIGXFSZ:
    return "flooded its output: one file reached the size limit";
  default:
    return fmt::format("crashed with signal {} ({})", signal, ::strsignal(signal));
  }
}

} // namespace

Launcher::Launcher(const fs::path& launcherProgram, const fs::path& scratch) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throwErrno("cannot make a socket for the launcher");
  socket = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  // A file rather than a pipe: nothing has to wake up on the sample's core to drain it.
  errorLog = Descriptor(::memfd_create("stderr", MFD_CLOEXEC));
  if (!errorLog || ::fcntl(errorLog.get(), F_SETFL, O_APPEND) != 0)
    throwErrno("cannot make a file for standard error");
  pid = spawnLauncher(launcherProgram, scratch, theirs.get(), errorLog.get());
}

Launcher::~Launcher() {
  socket = Descriptor();
  while (::waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Launcher::start(const Launch& launch) {
  std::string message(sizeof(LaunchHeader), '\0');
  const auto add = [&](const std::string& text) {
    message.append(text, 0, text.find('\0')).push_back('\0');
  };
  for (const fs::path* path : {&launch.program, &launch.folder, &launch.outputFile})
    add(path->native());
  std::ranges::for_each(launch.arguments, add);
  std::ranges::for_each(launch.environment, add);

  LaunchHeader request{.limits = launch.limits,
                       .extras = launch.extras,
                       .argumentCount = launch.arguments.size(),
                       .textBytes = message.size() - sizeof(LaunchHeader)};
  for (const std::uint32_t core : launch.cores)
    CPU_SET(core, &request.cores);
  std::memcpy(message.data(), &request, sizeof request);
  if (::ftruncate(errorLog.get(), 0) != 0)
    throwErrno("cannot clear standard error");
  if (isAbandoned || !sendBytes(socket.get(), message.data(), message.size()))
    throw Interrupted(launcherGone);
  isExecuting = true;
}

Outcome Launcher::wait(int cancelFd) {
  std::array<pollfd, 2> sources{{{socket.get(), POLLIN, 0}, {cancelFd, POLLIN, 0}}};
  while (::poll(sources.data(), sources.size(), -1) < 0 && errno == EINTR) {
  }
  throwIfCancelled(cancelFd);
  isExecuting = false;
  Outcome outcome;
  if (!receiveBytes(socket.get(), &outcome, sizeof outcome))
    throw Interrupted(launcherGone);
  accessText.resize(outcome.accessBytes);
  if (!receiveBytes(socket.get(), accessText.data(), accessText.size()))
    throw Interrupted(launcherGone);
  if (const std::error_code error(outcome.startError, std::generic_category()); isShortage(error))
    throw std::system_error(error, "cannot start a process");
  // A batch system signals every process of a job in turn, and may have reached the subject first.
  if (mayBeShutdown(outcome))
    throwIfCancelled(cancelFd, shutdownMilliseconds);
  return outcome;
}

void Launcher::abandon() {
  // It takes anything that arrives during an execution as the order to stop, and then closes its
  // side. If the execution had just ended, it answers that instead.
  char byte = 0;
  Outcome outcome;
  if (std::exchange(isExecuting, false) && sendBytes(socket.get(), &byte, 1))
    receiveBytes(socket.get(), &outcome, sizeof outcome);
  isAbandoned = true;
}

std::string Launcher::errorText(std::size_t maxBytes) const {
  const off_t size = ::lseek(errorLog.get(), 0, SEEK_END);
  std::string text(std::min<std::size_t>(std::max<off_t>(size, 0), maxBytes), '\0');
  const ssize_t count =
      ::pread(errorLog.get(), text.data(), text.size(), size - static_cast<off_t>(text.size()));
  text.resize(std::max<ssize_t>(count, 0));
  return text;
}

std::vector<Access> Launcher::accesses() const {
  std::vector<Access> accesses;
  for (const std::string_view entry : split(accessText, '\0'))
    if (!entry.empty())
      accesses.push_back({static_cast<Use>(entry.front()), entry.substr(1)});
  return accesses;
}

std::string describe(const Outcome& outcome, const Limits& limits) {
  switch (outcome.ending) {
  case Ending::Exited:
    return fmt::format("exited with status {}", outcome.code);
  case Ending::Signalled:
    return describeSignal(outcome.code);
  case Ending::Timeout:
    return "timed out after " + formatSeconds(limits.seconds);
  case Ending::OutOfMemory:
    return "passed the memory limit of " + formatBytes(static_cast<double>(limits.residentBytes));
  case Ending::Flooded:
    return limits.isBuild ? "flooded its log with over " + formatBytes(maxBuildLogBytes)
                          : "flooded standard error with over " + formatBytes(maxErrorBytes);
  case Ending::ForkedTooMany:
    return fmt::format("forked over {} processes", maxProcesses);
  case Ending::LeftProcesses:
    return "exited, but left an idle process running";
  }
  return "";
}

} // namespace irfarm::launcher
