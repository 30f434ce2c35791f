#include "harness/base/support/text.h"
#include "harness/lab/profiler/recording.h"

#include <chrono>
#include <csignal>
#include <elf.h>
#include <fmt/format.h>
#include <set>
#include <sstream>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

namespace irfarm::profiler {
namespace {

/// Each sample stops the subject, which costs far more than one of perf's.
constexpr double mostHertz = 1000;

bool isRunning(pid_t thread) {
  const std::string status =
      tryReadFile(fmt::format("/proc/{0}/task/{0}/stat", thread)).value_or("");
  return status.find(") R ") != std::string::npos;
}

void readMappings(Recording& recording, pid_t thread) {
  const std::string maps = tryReadFile(fmt::format("/proc/{}/maps", thread)).value_or("");
  for (const std::string_view line : split(maps, '\n')) {
    std::istringstream words{std::string(line)};
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t offset = 0;
    char dash = 0;
    std::string rights;
    words >> std::hex >> start >> dash >> end >> rights >> offset;
    if (rights.find('x') != std::string::npos)
      recording.map(thread, start, end, offset,
                    std::string(line.substr(std::min(line.find('/'), line.size()))));
  }
}

Registers registersOf([[maybe_unused]] pid_t thread) {
#ifdef __x86_64__
  user_regs_struct all{};
  ::ptrace(PTRACE_GETREGS, thread, nullptr, &all);
  return {all.rbp, all.rsp, all.rip};
#else
  return {};
#endif
}

void takeSample(Recording& recording, pid_t thread) {
  const Registers registers = registersOf(thread);
  // A new library is mapped by the time that code in it runs.
  if (!recording.knows(thread, registers.instruction))
    readMappings(recording, thread);
  std::string stack(stackBytes, '\0');
  const iovec ours{stack.data(), stack.size()};
  const iovec theirs{std::bit_cast<void*>(registers.stackPointer), stack.size()};
  stack.resize(std::max<ssize_t>(::process_vm_readv(thread, &ours, 1, &theirs, 1, 0), 0));
  recording.sample(thread, registers, stack);
}

class Tracer {
public:
  Tracer(Recording& recording, pid_t child) : recording(recording), child(child), threads{child} {}

  void interruptRunning() {
    for (const pid_t thread : threads)
      if (isRunning(thread) && interrupted.insert(thread).second)
        ::ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
  }

  /// Lets each thread that has stopped go on. False once none is left.
  bool resumeStopped() {
    while (true) {
      int status = 0;
      const pid_t thread = ::waitpid(-1, &status, WNOHANG | __WALL);
      if (thread <= 0)
        return thread == 0;
      const bool wasInterrupted = interrupted.erase(thread) > 0;
      const int event = status >> 16;
      if (!WIFSTOPPED(status) || event == PTRACE_EVENT_EXEC)
        recording.forget(thread);
      if (!WIFSTOPPED(status)) {
        threads.erase(thread);
        childStatus = thread == child ? status : childStatus;
        continue;
      }
      threads.insert(thread);
      if (event == PTRACE_EVENT_STOP && wasInterrupted)
        takeSample(recording, thread);
      ::ptrace(PTRACE_CONT, thread, nullptr, static_cast<long>(event == 0 ? WSTOPSIG(status) : 0));
    }
  }

  Recording& recording;
  pid_t child;
  int childStatus = 0;

private:
  std::set<pid_t> threads;
  std::set<pid_t> interrupted;
};

} // namespace

std::optional<int> sampleWithPtrace(Recording& recording, pid_t child, Descriptor& release) {
  using Clock = std::chrono::steady_clock;
  constexpr long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                           PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  if (::ptrace(PTRACE_SEIZE, child, nullptr, options) != 0)
    return std::nullopt;
  recording.profile.hertz = std::min(recording.profile.hertz, mostHertz);
  const std::chrono::nanoseconds period(static_cast<long>(1e9 / recording.profile.hertz));
  sigset_t stops;
  ::sigemptyset(&stops);
  ::sigaddset(&stops, SIGCHLD);
  ::sigprocmask(SIG_BLOCK, &stops, nullptr);

  release = Descriptor();
  Tracer tracer(recording, child);
  for (Clock::time_point next = Clock::now() + period; tracer.resumeStopped();) {
    if (Clock::now() >= next) {
      tracer.interruptRunning();
      next = Clock::now() + period;
    }
    const timespec left{0, std::clamp<long>((next - Clock::now()).count(), 0, 999'999'999)};
    ::sigtimedwait(&stops, nullptr, &left);
  }
  return tracer.childStatus;
}

} // namespace irfarm::profiler
