#pragma once

#include "harness/phases/phases.h"

#include <cstddef>
#include <unordered_map>

namespace irfarm::phases {

/// Keeps the promises of Report: it mends names, sums repeated ones in order of first appearance,
/// and throws ReadError where a sum is not finite.
class ReportBuilder {
public:
  void add(Phase phase);
  void add(Counter counter);
  void addError(std::string_view name, std::string_view message);

  Report finish() && { return std::move(report); }

private:
  Report report;
  std::unordered_map<std::string, std::size_t> phaseIndex;
  std::unordered_map<std::string, std::size_t> counterIndex;
};

} // namespace irfarm::phases
