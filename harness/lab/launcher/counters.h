#pragma once

#include "harness/base/support/files.h"

#include <cstdint>

namespace irfarm::launcher {

/// A hardware counter of user-space events, over the programs that this thread starts from now on
/// and their descendants. It does not count this process.
class ChildCounter {
public:
  /// `type` and `config` as for perf_event_open.
  ChildCounter(std::uint32_t type, std::uint64_t config);

  /// The count over the children that have ended. NaN if the counter could not be opened, or had to
  /// share the hardware for part of the time.
  double read() const;

private:
  Descriptor event;
};

/// Why instructions cannot be counted on this machine, or nothing if they can.
std::optional<std::string> whyNoCounters();

} // namespace irfarm::launcher
