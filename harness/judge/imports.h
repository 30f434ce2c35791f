#pragma once

// How a run that `irfarm import` made is told from a measured one.

#include "harness/model/run.h"

#include <string_view>

namespace irfarm::judge {

/// The `input` of its workloads. Their names are all that says what work was done.
inline constexpr std::string_view importedInput = "imported";

/// The key of a machine that the file did not describe.
inline constexpr std::uint64_t unnamedMachine = 0;

inline bool isImported(const model::Workload& workload) { return workload.input == importedInput; }

inline bool isImported(const model::Run& run) {
  return !run.workloads.empty() && isImported(run.workloads.front());
}

} // namespace irfarm::judge
