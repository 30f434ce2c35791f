#include "harness/base/support/stopping.h"

#include <cerrno>
#include <poll.h>

namespace irfarm {

void throwIfCancelled(int cancelFd, int milliseconds) {
  pollfd source{cancelFd, POLLIN, 0};
  while (::poll(&source, 1, milliseconds) < 0 && errno == EINTR) {
  }
  if (source.revents != 0)
    throw Interrupted("it was told to stop");
}

} // namespace irfarm
