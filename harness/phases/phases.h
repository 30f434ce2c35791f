#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace irfarm::phases {

struct Phase {
  std::string name;
  std::optional<double> cpuSeconds;
  std::optional<double> wallSeconds;
  bool perIteration = false;           ///< A mean over many iterations, so precise however short.
  std::optional<double> deviceSeconds; ///< Of kernels, by a GPU's own clock.
  bool choseWall = false; ///< Its author says that its CPU time is not what it measures.
};

struct Counter {
  std::string name;
  double value = 0;
  std::string unit;
  bool higherIsBetter = false;
  bool exact = false;       ///< The same on every execution.
  bool hasDirection = true; ///< False where nothing says that a change in it is better or worse.
};

/// A benchmark that gave no time.
struct Omission {
  std::string name;
  std::string message;
  bool isError = false; ///< Else it was skipped.
};

/// What a subject said of one execution. Names are distinct valid UTF-8, and values are finite.
struct Report {
  std::vector<Phase> phases;
  std::vector<Counter> counters;
  std::vector<Omission> omissions;
};

/// The text is not a report of that format. The message says what was expected, and where.
class ReadError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

Report readIrfarm(std::string_view json);
/// `--mlir-timing` as text or JSON, among whatever else is on standard error.
Report readMlirTiming(std::string_view standardError);
Report readTimeTrace(std::string_view json);
Report readGoogleBenchmark(std::string_view json);

} // namespace irfarm::phases
