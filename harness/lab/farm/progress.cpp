#include "harness/lab/farm/progress.h"

#include "harness/base/support/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace irfarm::farm {
namespace {

/// A run goes on when nobody is reading its log, so a failed write is no error.
void write(const std::string& text) { std::fputs(text.c_str(), stderr); }

std::string wholeSeconds(double seconds) {
  return seconds < 180 ? fmt::format("{:.0f} s", std::ceil(seconds)) : formatSeconds(seconds);
}

} // namespace

bool Progress::isDue(double elapsedSeconds) const {
  // A night's log should not run to thousands of lines.
  return elapsedSeconds - lastShown >=
         (isTerminal ? 0.5 : std::clamp(elapsedSeconds / 5, 5.0, 300.0));
}

void Progress::show(double elapsedSeconds, const Backlog::Remaining& remaining,
                    std::size_t samples) {
  lastShown = elapsedSeconds;
  std::string line = fmt::format("{} of {} done, {}, {} elapsed", remaining.casesDone,
                                 countOf(remaining.cases, "case"), countOf(samples, "sample"),
                                 wholeSeconds(elapsedSeconds));
  if (remaining.secondsLeft)
    line += fmt::format(", {} or more left", wholeSeconds(*remaining.secondsLeft));
  if (!isTerminal)
    return say(line);
  // Without wrapping, or a narrow terminal would keep a line from each redraw.
  write("\r\x1b[?7l" + line + "\x1b[K\x1b[?7h");
  isDrawn = true;
}

void Progress::say(const std::string& text) {
  erase();
  write("irfarm: " + printable(text) + "\n");
}

void Progress::erase() {
  if (std::exchange(isDrawn, false))
    write("\r\x1b[K");
}

} // namespace irfarm::farm
