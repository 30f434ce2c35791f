#pragma once

#include "harness/readers/readers.h"

#include <algorithm>

// For tests.
namespace irfarm::readers {

inline const auto readIrfarm = findReader("irfarm")->parse;
inline const auto readMlirTiming = findReader("mlir-timing")->parse;
inline const auto readTimeTrace = findReader("time-trace")->parse;
inline const auto readGoogleBenchmark = findReader("google-benchmark")->parse;

inline std::vector<std::string> phaseNames(const Report& report) {
  std::vector<std::string> names;
  names.reserve(report.phases.size());
  for (const Phase& phase : report.phases)
    names.push_back(phase.name);
  return names;
}

/// The phase or counter of that name. Throws std::out_of_range.
template <typename Entry>
Entry named(const std::vector<Entry>& entries, std::string_view name) {
  return entries.at(std::ranges::find(entries, name, &Entry::name) - entries.begin());
}

} // namespace irfarm::readers
