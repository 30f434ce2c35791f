#pragma once

// `irfarm shrink` cuts an input down for as long as command B stays slower on it than command A,
// for the same reason. stages.h has the model. This is its form on real files and tools.

#include "harness/inquire/shrink/stages.h"

namespace irfarm::shrink {

struct Settings {
  std::filesystem::path input;
  std::array<std::string, 2> commands; ///< As they would be typed, with {input}.
  std::filesystem::path output;
  double budgetSeconds = 300;
  double timeoutSeconds = suite::Measure().timeoutSeconds; ///< Of one execution.
  bool isTerminal = false; ///< Whether standard error, which gets the progress, ends on one.
};

struct Shrunk : Result {
  std::string original;
};

/// Once the search has begun, `output` always holds the best input so far. It runs jobs of its
/// own, so call it outside any. Throws InputError, also if the input shows no slowdown.
Shrunk shrinkFile(const Settings& settings);

} // namespace irfarm::shrink
