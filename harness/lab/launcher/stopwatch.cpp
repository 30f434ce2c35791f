#include "harness/lab/launcher/stopwatch.h"

#include "harness/base/support/files.h"
#include "harness/base/support/text.h"

#include <chrono>
#include <cmath>

namespace irfarm::launcher {
namespace {

/// Well above a wait, or a control group's throttling.
constexpr double shortestPause = 3 * Stopwatch::longestWait;

} // namespace

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double queuedSeconds(const std::string& process) {
  const std::string text = tryReadFile("/proc/" + process + "/schedstat").value_or("");
  const auto fields = split(text, ' ');
  // A kernel that does not keep them prints zeros.
  if (fields.size() < 3 || trim(fields[2]) == "0")
    return std::nan("");
  return std::strtod(std::string(fields[1]).c_str(), nullptr) * 1e-9;
}

double Stopwatch::read() {
  const double time = now();
  const double gap = time - std::exchange(lastRead, time);
  if (time - queuedAt > longestWait) {
    // Waiting behind a subject that crowds the core is no pause.
    const double before = std::exchange(queued, queuedSeconds("self"));
    queuedAt = time;
    if (gap - std::fmax(queued - before, 0) > shortestPause)
      paused += gap;
  }
  return time - started - paused;
}

} // namespace irfarm::launcher
