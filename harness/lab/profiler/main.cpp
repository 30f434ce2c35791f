// irfarm-profiler record FILE HERTZ PROGRAM ARGUMENT0 ARGUMENTS...
// irfarm-profiler name FILE
// See recording.h. `name` prints a model::Profiles, for the irfarm of the same build.

#include "harness/base/support/binary.h"
#include "harness/base/support/error.h"
#include "harness/lab/profiler/naming.h"
#include "harness/model/binary.h"

#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irfarm::profiler {
namespace {

#ifdef __x86_64__
constexpr bool canUnwind = true;
#else
constexpr bool canUnwind = false;
#endif

/// Becomes `program` once the other end of `wait` is closed.
[[noreturn]] void become(int wait, const char* program, char** arguments) {
  char ignored = 0;
  if (::read(wait, &ignored, 1) == 0)
    ::execv(program, arguments);
  std::perror(program);
  ::_exit(127);
}

int record(const fs::path& file, double hertz, const char* program, char** arguments) {
  if (!canUnwind)
    throw InputError("stacks can be unwound only on x86-64");
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0)
    throwErrno("cannot make a pipe");
  const pid_t child = ::fork();
  if (child < 0)
    throwErrno("cannot start a process");
  if (child == 0) {
    ::close(ends[1]);
    become(ends[0], program, arguments);
  }

  Descriptor release(ends[1]);
  Recording recording(hertz);
  std::optional<int> status = sampleWithPerf(recording, child, release);
  if (!status)
    status = sampleWithPtrace(recording, child, release);
  if (!status) {
    ::kill(child, SIGKILL);
    throw InputError("the kernel forbids both perf_event_open and ptrace");
  }
  appendProfile(file, recording.profile);
  return WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
}

int name(const fs::path& file) {
  // Otherwise libdw would ask servers about every file without debug information.
  ::unsetenv("DEBUGINFOD_URLS");
  writeAll(STDOUT_FILENO, toBytes(nameProfiles(readProfiles(file))), "standard output");
  return 0;
}

} // namespace
} // namespace irfarm::profiler

int main(int argc, char** argv) {
  try {
    if (argc > 5 && std::strcmp(argv[1], "record") == 0)
      return irfarm::profiler::record(argv[2], std::stod(argv[3]), argv[4], argv + 5);
    if (argc == 3 && std::strcmp(argv[1], "name") == 0)
      return irfarm::profiler::name(argv[2]);
    std::fputs("irfarm-profiler is started by `irfarm explain`, and has no use alone.\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "irfarm-profiler: %s\n", error.what());
  }
  return 2;
}
