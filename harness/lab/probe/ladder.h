#pragma once

#include "harness/lab/probe/tool.h"

#include <map>

namespace irfarm::probe {

/// The assignment's time is up.
struct OutOfTime : std::exception {};

/// A pass that did not end well, which ends its screening.
struct Failed : std::exception {
  Failed(Target target, Execution execution)
      : target(std::move(target)), execution(std::move(execution)) {}

  Target target;
  Execution execution;
};

/// Of the net time. Where the smaller size is lost in noise, this is a lower bound.
double exponentOf(const Point& small, const Point& large);

/// Times passes net of the idle command, and finds sizes at which that means something. Any of its
/// functions may throw OutOfTime.
class Ladder {
public:
  Ladder(Tool& tool, const Assignment& assignment)
      : tool(tool), hangSeconds(assignment.hangSeconds),
        deadline(tool.now() + assignment.secondsLeft +
                 (assignment.knownSize > 0 ? recheckGraceSeconds : 0)) {}

  Execution run(const Target& target, double limitSeconds);
  /// The quickest so far, of at least `count` executions.
  const Execution& idleOf(const Target& target, int count = 1);
  double startUpOf(const Target& target);
  double limitOf(const Target& target);

  /// At which to screen the shape. 0 if the tool refuses even the smallest.
  std::uint64_t screeningSize(const generate::Shape& shape, double scale);

  /// Nothing if it took too long. Throws Failed.
  std::optional<Point> measure(const Target& target, double patience = 1);
  /// From `first`, which is `target`'s, to a size that is slow enough for a finding and within the
  /// limit. Nothing if there is none, or with `needsGrowth`, once it looks linear. Throws Failed.
  std::optional<Point> climb(Target target, std::optional<Point> first, bool needsGrowth);

  std::uint64_t lastOutputBytes = 0;

private:
  /// So that an earlier finding is not left unchecked for want of a moment.
  static constexpr double recheckGraceSeconds = 30;

  struct Idle {
    Execution best;
    int count = 0;
  };

  Tool& tool;
  double hangSeconds;
  double deadline;
  std::map<Target, Idle> idles;
};

} // namespace irfarm::probe
