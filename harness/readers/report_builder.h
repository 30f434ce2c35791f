#pragma once

#include "harness/readers/readers.h"

#include <cstddef>
#include <unordered_map>
#include <unordered_set>

namespace irfarm::readers {

/// For one report; docs/limits.md states them. Every sample stores every name, padded to the
/// longest.
namespace limits {
inline constexpr std::size_t names = 100'000;
inline constexpr std::size_t nameBytes = 4096;
/// Later messages are dropped, and longer ones cut.
inline constexpr std::size_t errors = 100;
inline constexpr std::size_t errorBytes = 1000;
} // namespace limits

/// Keeps the promises of Report: it mends names, sums repeated ones in order of first appearance,
/// and throws InputError where a sum is not finite or a limit is passed.
class ReportBuilder {
public:
  void add(Phase phase);
  void add(Counter counter);
  void add(Omission omission);

  Report finish() && { return std::move(report); }

private:
  void checkNew(std::string_view name) const;

  Report report;
  std::unordered_map<std::string, std::size_t> phaseIndex;
  std::unordered_map<std::string, std::size_t> counterIndex;
  std::unordered_set<std::string> omitted;
};

} // namespace irfarm::readers
