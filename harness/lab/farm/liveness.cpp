#include "harness/lab/farm/liveness.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/quantities.h"
#include "harness/base/support/text.h"
#include "harness/lab/measure/node.h"

#include <charconv>
#include <csignal>
#include <unistd.h>

namespace irfarm::farm {
namespace {

/// Equal for two processes that mean the same by a process id.
const std::string& processSpace() {
  static const std::string space = [] {
    std::error_code unknown;
    return std::string(trim(tryReadFile("/proc/sys/kernel/random/boot_id").value_or(""))) +
           fs::read_symlink("/proc/self/ns/pid", unknown).string() + measure::hostName();
  }();
  return space;
}

} // namespace

Seconds silenceLimit() {
  const char* text = std::getenv("IRFARM_SILENCE");
  try {
    const Seconds limit(text ? parseDuration(text) : 60);
    if (limit < Seconds(1))
      throw InputError("must be 1 s or more");
    return limit;
  } catch (const InputError& error) {
    throw InputError(std::string("IRFARM_SILENCE: ") + error.what());
  }
}

std::string ownProcess() { return std::to_string(::getpid()) + "@" + processSpace(); }

LocalProcess::LocalProcess(std::string_view process) {
  if (!processSpace().empty() && process.ends_with("@" + processSpace()))
    std::from_chars(process.data(), process.data() + process.size(), id);
}

bool LocalProcess::isDead() const { return id > 0 && ::kill(id, 0) != 0 && errno == ESRCH; }

Ticker::Ticker(Seconds interval, std::function<void()> action)
    : thread(std::async(std::launch::async,
                        [interval, action = std::move(action), ended = end.get_future()] {
                          while (ended.wait_for(interval) == std::future_status::timeout)
                            action();
                        })) {}

} // namespace irfarm::farm
