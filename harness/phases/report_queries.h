#pragma once

#include "harness/phases/phases.h"

#include <algorithm>

// For tests.
namespace irfarm::phases {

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

} // namespace irfarm::phases
