#pragma once

#include "harness/define/generate/shapes/shape.h"
#include "harness/lab/probe/probe.h"

namespace irfarm::probe {

/// One execution to be.
struct Target {
  std::string pass; ///< Empty for the idle command.
  generate::Shape shape;
  std::uint64_t size = 1;
  bool isBase = false;

  Target at(std::uint64_t other) const { return {pass, shape, other, isBase}; }
  Target idle() const { return {"", shape, size, isBase}; }
  Target inBase() const { return {pass, shape, size, true}; }
  auto operator<=>(const Target&) const = default;
};

enum class Ending { Ok, Refused, Crashed, TimedOut };

struct Execution {
  Ending ending = Ending::Ok;
  double seconds = 0;
  std::uint64_t outputBytes = 0;
  std::string what; ///< If it went wrong.
  std::string log;
};

/// The compiler under test, or in tests a model of one.
class Tool {
public:
  virtual ~Tool() = default;

  virtual bool hasBase() const = 0;
  virtual std::uint64_t bytesOf(const generate::Shape& shape, std::uint64_t size) = 0;
  virtual Execution run(const Target& target, double limitSeconds) = 0;
  /// Whether the idle command succeeds when its input does not exist.
  virtual bool ignoresInput(const generate::Shape& shape, double limitSeconds) = 0;
  /// One execution of each, whose place is the `round` of its counts. Empty if that failed.
  virtual model::Profiles profile(const std::vector<Target>& targets, double limitSeconds) = 0;
  /// Seconds since any fixed time.
  virtual double now() const = 0;
};

Report carryOut(const Assignment& assignment, Tool& tool);

} // namespace irfarm::probe
