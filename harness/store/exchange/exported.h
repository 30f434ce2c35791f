#pragma once

// Every format is strict: no NaN, and only UTF-8.

#include "harness/model/run.h"

#include <functional>
#include <string_view>

namespace irfarm::exchange {

using Sink = std::function<void(std::string_view)>;

/// The parts of one run to write.
struct Excerpt {
  const model::Run& run;
  std::vector<bool> subjects;
  std::vector<bool> cases;
};

/// Writes one row for each value of each excerpt that `next` gives, until that is null.
void writeTidy(bool isJson, const std::function<const Excerpt*()>& next, const Sink& sink);
/// The excerpt has one subject. Returns the cases that have no time, and so no place in the format.
std::vector<std::string> writeGoogleBenchmark(const Excerpt& excerpt, const Sink& sink);

} // namespace irfarm::exchange
