#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>

namespace irfarm::compiler {

/// In the order that they run.
inline constexpr std::array<std::string_view, 7> phaseNames{
    "parse", "verify", "deabstract", "dispatch", "schedule", "codegen", "link"};

/// The earlier algorithms that `--legacy` can select.
inline constexpr std::array<std::string_view, 3> legacyNames{"verifier", "deabstraction",
                                                             "scheduler"};

struct Options {
  std::string input;
  std::string output;
  std::string metrics; ///< No metrics when empty.
  std::string stopAfter{phaseNames.back()};
  std::set<std::string> legacy;
  unsigned threads = 1;
  unsigned optLevel = 2;
  bool fusion = true;
  bool deabstraction = true; ///< Without it, calls and slots stay.
  bool scheduling = true;    ///< Without it, transfers keep their places.
};

} // namespace irfarm::compiler
