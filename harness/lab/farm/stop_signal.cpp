#include "harness/lab/farm/stop_signal.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <sys/eventfd.h>

namespace irfarm::farm {
namespace {

std::atomic<int> received = 0;
std::atomic<int> event = -1;
bool interrupted = false;

void onSignal(int signal) {
  const int saved = errno;
  received = signal;
  requestStop();
  errno = saved;
}

} // namespace

int watchForStop() {
  if (event >= 0)
    return event;
  event = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  struct sigaction action{};
  action.sa_handler = onSignal;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1})
    ::sigaction(signal, &action, nullptr);
  // A closed pipe or a file size limit should be an error to handle, not the end of the run.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return event;
}

void requestStop() { ::eventfd_write(event, 1); }

int stopSignal() { return received; }

void noteInterruption() { interrupted = true; }

bool wasInterrupted() { return interrupted; }

} // namespace irfarm::farm
