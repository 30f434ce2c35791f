#pragma once

#include <string>

namespace irfarm::launcher {

/// Seconds on a steady clock.
double now();

/// How long a process's first thread has waited for a core, or NaN. `process` is its name in /proc.
double queuedSeconds(const std::string& process);

/// Leaves out the time in which this process was stopped or frozen, as when a batch system suspends
/// a job. It knows that by a gap between readings, so read it at least every `longestWait`.
class Stopwatch {
public:
  static constexpr double longestWait = 0.2;

  double read();
  bool sawPause() const { return paused > 0; }

private:
  double started = now();
  double lastRead = started;
  double paused = 0;
  double queuedAt = started; ///< When `queued` was read.
  double queued = queuedSeconds("self");
};

} // namespace irfarm::launcher
