#include "harness/base/support/process.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irfarm {
namespace {

/// Collects what a child writes to one descriptor.
struct Capture {
  Descriptor reader;
  Descriptor writer;
  std::string text;

  Capture() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
      throwErrno("cannot make a pipe");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
    ::fcntl(reader.get(), F_SETFL, O_NONBLOCK);
  }

  /// Takes what the pipe holds now, and closes it at its end.
  void drain() {
    std::array<char, 65536> block;
    // No pipe holds more, and a writer that never pauses must not keep us here.
    for (int blocks = 0; reader && blocks < 16; ++blocks) {
      const ssize_t count = ::read(reader.get(), block.data(), block.size());
      if (count < 0)
        return;
      text.append(block.data(), count);
      if (count == 0)
        reader = Descriptor();
    }
  }
};

/// A file rather than a pipe, so that a child that reads none of it raises no SIGPIPE.
Descriptor inputFile(std::string_view bytes) {
  Descriptor file(::memfd_create("stdin", MFD_CLOEXEC));
  if (!file)
    throwErrno("cannot make a file for standard input");
  writeAll(file.get(), bytes, "standard input");
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

pid_t spawn(const Process& process, const std::array<int, 3>& streams) {
  const std::string& name = process.arguments.at(0);
  const fs::path folder = process.folder.empty() ? "." : fs::absolute(process.folder);
  const auto path = process.environment.find("PATH");
  const std::optional<fs::path> program =
      findProgram(name, path == process.environment.end() ? searchPath() : path->second, folder);
  if (!program)
    throw InputError(fmt::format("cannot start '{}': no such program", printable(name)));
  std::vector<std::string> arguments = process.arguments;
  std::vector<std::string> environment = listEnvironment(process.inherited, process.environment);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; ++fd)
    ::posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
  ::posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
#if __GLIBC_PREREQ(2, 34)
  // MPI opens some of its sockets without O_CLOEXEC.
  ::posix_spawn_file_actions_addclosefrom_np(&actions, 3);
#endif
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                              (process.timeoutSeconds ? POSIX_SPAWN_SETSID : 0));
  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, program->c_str(), &actions, &attributes,
                                  pointersTo(arguments).data(), pointersTo(environment).data());
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw InputError(fmt::format("cannot start '{}' in {}: {}", printable(name), folder.string(),
                                 std::strerror(error)));
  return pid;
}

} // namespace

std::vector<char*> pointersTo(std::span<std::string> strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings)
    pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Environment inheritedEnvironment() {
  constexpr std::array hidden{"OMPI_", "PMIX_", "PMI_", "ORTE_", "PRTE_", "IRFARM_PAD="};
  Environment environment;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos &&
        std::ranges::none_of(hidden, [&](const char* start) { return text.starts_with(start); }))
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::vector<std::string> listEnvironment(const Environment& inherited, Environment additions) {
  additions.insert(inherited.begin(), inherited.end());
  std::vector<std::string> entries;
  entries.reserve(additions.size() + 1);
  for (const auto& [name, value] : additions)
    entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::string ProcessResult::ending() const {
  if (timedOut)
    return "timed out";
  if (signal != 0)
    return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
  return fmt::format("exited with status {}", status);
}

ProcessResult runProcess(const Process& process) {
  using Clock = std::chrono::steady_clock;
  Capture output;
  Capture error;
  const Descriptor input = inputFile(process.input);
  const pid_t pid = spawn(process, {input.get(), output.writer.get(), error.writer.get()});
  output.writer = Descriptor();
  error.writer = Descriptor();

  ProcessResult result;
  const Clock::time_point started = Clock::now();
  // A daemon that it started may keep the pipes open, so their end is not awaited.
  constexpr long longestPauseNanoseconds = 50'000'000;
  long pauseAfterClose = 50'000;
  int status = 0;
  for (pid_t ended = 0; ended != pid;) {
    const bool isClosed = !output.reader && !error.reader;
    if (isClosed)
      pauseAfterClose = std::min(2 * pauseAfterClose, longestPauseNanoseconds);
    const timespec pause{0, isClosed ? pauseAfterClose : longestPauseNanoseconds};
    std::array<pollfd, 2> pipes{
        {{output.reader.get(), POLLIN, 0}, {error.reader.get(), POLLIN, 0}}};
    ::ppoll(pipes.data(), pipes.size(), &pause, nullptr);
    ended = ::waitpid(pid, &status, WNOHANG);
    if (ended < 0)
      throwErrno("cannot wait for " + process.arguments[0]);
    output.drain();
    error.drain();
    if (ended == 0 && process.timeoutSeconds &&
        std::chrono::duration<double>(Clock::now() - started).count() > *process.timeoutSeconds) {
      result.timedOut = true;
      ::kill(-pid, SIGKILL);
    }
  }
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.status = result.signal != 0 ? 128 + result.signal : WEXITSTATUS(status);
  result.output = std::move(output.text);
  result.error = std::move(error.text);
  return result;
}

} // namespace irfarm
