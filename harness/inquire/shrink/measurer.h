#pragma once

#include "harness/lab/lab.h"

#include <limits>

namespace irfarm::shrink {

/// One execution of each command on one input, in seconds.
struct Timing {
  double base = 0;
  double head = 0;
  std::string failure; ///< Empty if neither failed.
};

/// A function that accounts for a slowdown, with its callers and its hottest callees.
struct HotPath {
  std::string function;
  std::vector<std::string> path;
};

/// What `irfarm ab` says of one input.
struct FullVerdict {
  bool isSlower = false;
  std::vector<HotPath> causes; ///< Most important first.
  lab::Trial trial;
};

/// The search has had its time.
struct BudgetSpent : std::exception {};

inline constexpr double noLimit = std::numeric_limits<double>::infinity();

/// Runs the two commands, or in tests a model of them. After a signal it throws Interrupted or
/// Stopped.
class Measurer {
public:
  virtual ~Measurer() = default;

  /// A need not be run if B fails, or takes less than `leastHead`. Throws BudgetSpent.
  virtual Timing time(const std::string& text, double leastHead) = 0;
  /// The first call is for the original, and decides how `time` measures from then on.
  virtual FullVerdict judge(const std::string& text) = 0;

  /// The budget, from now on.
  virtual void limitTo(double seconds) = 0;
  virtual double secondsLeft() const = 0;
};

} // namespace irfarm::shrink
