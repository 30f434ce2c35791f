#pragma once

#include "harness/lab/farm/backlog.h"

namespace irfarm::farm {

/// Progress and warnings on standard error: one line redrawn on a terminal, plain lines in a log.
class Progress {
public:
  explicit Progress(bool isTerminal) : isTerminal(isTerminal) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  bool isDue(double elapsedSeconds) const;
  void show(double elapsedSeconds, const Backlog::Remaining& remaining, std::size_t samples);

  /// A line that stays.
  void say(const std::string& text);

private:
  void erase();

  bool isTerminal;
  bool isDrawn = false;
  double lastShown = 0;
};

} // namespace irfarm::farm
