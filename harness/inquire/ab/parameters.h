#pragma once

// The -P and -L of `irfarm ab`, which put each of several values in place of a {NAME}.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace irfarm::ab {

/// As they were typed.
struct Parameters {
  std::vector<std::array<std::string, 3>> ranges; ///< Name, least and most.
  std::string step;
  std::vector<std::array<std::string, 2>> lists; ///< Name, and values with commas between.
};

/// One value for each of some parameters.
struct Choice {
  std::vector<std::pair<std::string, std::string>> values;

  /// "cc=gcc opt=-O2"
  std::string label() const;
  std::string applyTo(std::string line) const;
};

struct Scan {
  /// The first parameter whose values can be a workload's sizes.
  std::string sizeName;
  std::vector<std::uint64_t> sizes; ///< Ascending.
  std::vector<Choice> choices;      ///< Every combination of the others. There is at least one.
};

/// Throws InputError, also for a parameter that none of `lines` uses.
Scan scanOf(const Parameters& parameters, const std::vector<std::string>& lines);

} // namespace irfarm::ab
