#pragma once

// A subject can say where its time went. A *reader* turns one format of such text into a report of
// *phases*, which are named times, and *counters*, which are any other numbers.

#include "harness/base/support/error.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irfarm::readers {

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

/// Where a report's text is.
enum class Source {
  MetricsFile,
  MetricsFileOrOutput,       ///< Standard output, unless the command names {metrics}.
  MetricsFileOrBesideOutput, ///< Or else a .json file that is named after {output}.
  StandardError,
};

struct Reader {
  std::string name; ///< As `phases` in a suite has it.
  Source source;
  /// Throws InputError, which says what was expected and where.
  Report (*parse)(std::string_view text);
  bool hasOnlyWallTimers = false; ///< In a duet they would count the other side.
  /// Its phases are separate benchmarks that choose their own amount of work, so the total means
  /// nothing.
  bool timesBenchmarks = false;
  double tickSeconds = 0; ///< As in model::Series.
};

/// One for each file in formats/, which defines `Reader reader()` in a namespace of its own name.
const std::vector<Reader>& allReaders();
/// Null if there is none of that name.
const Reader* findReader(std::string_view name);

} // namespace irfarm::readers
