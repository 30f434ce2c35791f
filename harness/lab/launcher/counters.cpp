#include "harness/lab/launcher/counters.h"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace irfarm::launcher {
namespace {

Descriptor openEvent(std::uint32_t type, std::uint64_t config, bool forChildren) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = type;
  attributes.config = config;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.disabled = attributes.inherit = attributes.enable_on_exec = forChildren;
  // All that the default perf_event_paranoid allows.
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  return Descriptor(static_cast<int>(
      ::syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

double readEvent(const Descriptor& event) {
  struct {
    std::uint64_t count, enabled, running;
  } reading{};
  const bool isWhole = event && ::read(event.get(), &reading, sizeof reading) == sizeof reading &&
                       reading.count > 0 && reading.running == reading.enabled;
  return isWhole ? static_cast<double>(reading.count) : std::nan("");
}

} // namespace

ChildCounter::ChildCounter(std::uint32_t type, std::uint64_t config)
    : event(openEvent(type, config, true)) {}

double ChildCounter::read() const { return readEvent(event); }

std::optional<std::string> whyNoCounters() {
  const Descriptor event = openEvent(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, false);
  if (event)
    return readEvent(event) > 0 ? std::nullopt
                                : std::optional("the counter opens but does not count");
  if (errno == EACCES || errno == EPERM)
    return "perf_event_open is denied; see kernel.perf_event_paranoid";
  if (errno == ENOENT || errno == ENODEV || errno == EOPNOTSUPP)
    return "the processor offers none, as in many virtual machines";
  return std::string("perf_event_open: ") + std::strerror(errno);
}

} // namespace irfarm::launcher
