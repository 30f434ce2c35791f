// irfarm-launcher starts subjects for the harness, one at a time. It is a program of its own
// because a child inherits its parent's peak RSS, and because forking after MPI_Init is unsafe on
// some fabrics. It outlives a killed harness just long enough to clean up.

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/lab/launcher/execution.h"
#include "harness/lab/launcher/gpu_probe.h"

#include <array>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

namespace irfarm::launcher {
namespace {

/// Sets what subjects inherit.
void confine(const fs::path& scratch) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::fcntl(errorLogFd, F_SETFD, FD_CLOEXEC);
  const auto lower = [](auto resource, rlim_t value) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0 && value < limit.rlim_cur) {
      limit.rlim_cur = value;
      ::setrlimit(resource, &limit);
    }
  };
  lower(RLIMIT_CORE, 0);
  // One runaway output must not fill the disk under every other case.
  lower(RLIMIT_FSIZE, std::max<rlim_t>(fs::space(scratch).available / 2, 2 * maxErrorBytes));
  // When the node runs out of memory, the kernel should take a subject rather than a rank.
  if (const Descriptor score(::open("/proc/self/oom_score_adj", O_WRONLY)); score)
    std::ignore = ::write(score.get(), "500", 3);
}

Descriptor takeSignals() {
  sigset_t watched;
  ::sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGUSR1})
    ::sigaddset(&watched, signal);
  ::sigprocmask(SIG_SETMASK, &watched, nullptr);
  Descriptor signals(::signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC));
  if (!signals)
    throwErrno("cannot wait for signals");
  return signals;
}

/// A subject's peak memory starts from the launcher's, which a list of files has raised.
void forgetPeakMemory() {
  ::malloc_trim(0);
  if (const Descriptor peak(::open("/proc/self/clear_refs", O_WRONLY)); peak)
    std::ignore = ::write(peak.get(), "5", 1);
}

void serve(int signals) {
  std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}}};
  std::string text;
  bool hasWatched = false;
  while (true) {
    ::poll(sources.data(), sources.size(), -1);
    if (sources[1].revents != 0 && receiveSignals(signals).stop)
      return;
    if (sources[0].revents == 0)
      continue;
    LaunchHeader request;
    if (!receiveBytes(STDIN_FILENO, &request, sizeof request))
      return;
    text.resize(request.textBytes);
    if (!receiveBytes(STDIN_FILENO, text.data(), text.size()))
      return;
    if (std::exchange(hasWatched, request.extras.watchesFiles))
      forgetPeakMemory();
    const std::optional<Reply> reply = execute(request, text, signals);
    if (!reply || !sendBytes(STDIN_FILENO, &reply->outcome, sizeof reply->outcome) ||
        !sendBytes(STDIN_FILENO, reply->accesses.data(), reply->accesses.size()))
      return;
  }
}

/// Until the harness closes its end, it may be using the scratch folder.
void awaitHarnessExit() {
  ::shutdown(STDIN_FILENO, SHUT_WR);
  for (char ignored = 0; receiveBytes(STDIN_FILENO, &ignored, 1);) {
  }
}

int printGpus() {
  try {
    std::fputs(probeGpus().c_str(), stdout);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

} // namespace
} // namespace irfarm::launcher

int main(int argc, char** argv) {
  using namespace irfarm;
  if (argc == 2 && std::string_view(argv[1]) == "--gpus")
    return launcher::printGpus();
  struct stat input{};
  if (argc != 2 || ::fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    std::fputs("irfarm-launcher is started by `irfarm run`, and has no use alone.\n", stderr);
    return 2;
  }
  int status = 0;
  try {
    launcher::confine(argv[1]);
    launcher::serve(launcher::takeSignals().get());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "irfarm-launcher: %s\n", error.what());
    status = 1;
  }
  launcher::awaitHarnessExit();
  std::error_code ignored;
  fs::remove_all(argv[1], ignored);
  return status;
}
