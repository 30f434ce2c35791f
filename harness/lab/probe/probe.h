#pragma once

// A rank's part in a hunt. It is given one shape and some passes. It *screens* each pass with one
// execution, and for a *suspect*, which took time, climbs to a size at which growth can be
// measured. What grows too fast, or is slower than in BASE, is profiled, reduced to its simplest
// shape and measured afresh. It is then a *finding*. inquire/hunt decides what to try.

#include "harness/define/suite/suite.h"
#include "harness/judge/causes.h"
#include <set>

namespace irfarm::probe {

/// One size of one shape. Seconds are CPU time.
struct Point {
  std::uint64_t size = 0;
  double seconds = 0;
  double idle = 0; ///< Of the same command without the pass.

  double net() const { return seconds - idle; }
  /// The pass's cost in units of parsing and printing, which a machine's speed hardly moves.
  double load() const { return std::max(net(), 0.0) / idle; }
};

struct Finding {
  std::string pass;
  std::string shape;
  std::vector<Point> curve; ///< Ascending. The last has the finding's size.
  std::uint64_t bytes = 0;  ///< Of the input there.
  double exponent = 0;
  std::optional<double> ratio; ///< HEAD's time over BASE's.
  bool isSlower = false;       ///< Than BASE, by far more than noise.
  std::vector<judge::Cause> causes;

  const Point& top() const { return curve.back(); }
  std::string name() const { return suite::findingName(pass, shape, top().size); }
};

/// What tells one finding from another.
struct Signature {
  std::string pass;
  std::string shape;
  /// Its first cause, that function's hottest callees, and its other large causes.
  std::vector<std::string> functions;
  bool isSlower = false;

  explicit Signature(const Finding& finding);
  Signature() = default;
  /// Whether `later` adds nothing to it: either's cause is where the other spends its time, or the
  /// pass is the same and `later` has the same shape or no cause.
  bool matches(const Signature& later) const;
};

/// A pass that crashed, hung or ran out of memory.
struct Breakage {
  std::string pass;
  std::string shape;
  std::uint64_t size = 0;
  std::string what; ///< As "crashed with SIGSEGV".
  std::string log;
};

enum class Outcome {
  Refused, ///< With an error, as a pass may.
  Broke,
  Quiet,  ///< It took no time to speak of.
  Active, ///< Nor did this, but it changed the output, and unlike the other passes did.
  Linear,
  Known, ///< It is slow for a cause that an earlier finding has.
  Found,
};

struct Screening {
  std::string pass;
  Outcome outcome = Outcome::Quiet;
  double load = 0;    ///< At the first size that was tried.
  double seconds = 0; ///< That all of it took.
  std::string refusal;
  bool wasCompared = false; ///< BASE ran it too, as it does for a suspect.
  std::string baseRefusal;
};

/// One rank's next piece of work.
struct Assignment {
  std::string shape;
  std::vector<std::string> passes;
  double scale = 1;            ///< Of the size to screen at. A larger one shows a cheaper growth.
  std::uint64_t knownSize = 0; ///< Above 0, this checks an earlier finding again, at that size.
  std::vector<Signature> known;
  std::set<std::string> brokenPasses; ///< Those need no second example.
  std::vector<std::string> allPasses;
  double secondsLeft = 0;
  double hangSeconds = 0;

  suite::Command command; ///< With {pass}.
  std::vector<std::uint32_t> cores;
};

struct Report {
  std::string shape;
  bool isRecheck = false;
  std::string refusal; ///< Why the tool does not take the shape, even without a pass.
  std::vector<Screening> screenings;
  std::vector<Finding> findings;
  std::vector<Breakage> breakages;
  std::string fault; ///< Why this rank cannot go on.
};

} // namespace irfarm::probe
