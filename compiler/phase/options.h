#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace irfarm::compiler {

/// In the order that they run.
inline constexpr std::array<std::string_view, 7> phaseNames{
    "parse", "verify", "deabstract", "dispatch", "schedule", "codegen", "link"};

inline constexpr std::array<std::string_view, 3> targetNames{"host", "cuda", "simt"};

/// The reconstructed upstream bugs that `--legacy` can select.
inline constexpr std::array<std::string_view, 4> legacyNames{"verifier", "deabstraction",
                                                             "scheduler", "reduction"};

/// The kinds of transfer, numbered as in `irf::Transfer`. Each is a resource of the scheduler.
inline constexpr std::array<std::string_view, 5> resourceNames{"copy", "all_reduce", "all_gather",
                                                               "reduce_scatter", "permute"};

struct ScheduleOptions {
  std::map<std::string, unsigned> overlapLimits; ///< By resource; 1 where absent.
  std::set<std::string> sharedBandwidth;         ///< Resources whose transfers slow each other.
  std::string profile;                           ///< The analytic model alone when empty.
  std::uint64_t memoryLimit = 0;                 ///< In bytes; 0 is none.
  unsigned reruns = 0;
  bool check = false; ///< Validate the result with the separate checker.

  unsigned limitOf(std::string_view resource) const;

  /// Each takes the text of one flag, and returns what is wrong with it or an empty string.
  std::string addOverlapLimit(std::string_view assignment);
  std::string addSharedBandwidth(std::string_view resource);
};

inline constexpr unsigned maxOverlap = 1U << 20;
inline constexpr unsigned maxReruns = 64;
inline constexpr std::uint64_t maxMemoryLimit = std::uint64_t{1} << 60;

struct CudaOptions {
  /// The oldest that CUDA 13 supports. The driver compiles its PTX for any later GPU.
  std::string architecture = "sm_75";
  std::string libdevice; ///< Searched for when empty.
  std::string ptxas;     ///< Searched for when empty, and not run when "off".
};

struct Options {
  std::string input;
  std::string output;
  std::string metrics; ///< No metrics when empty.
  std::string target{targetNames.front()};
  std::string stopAfter{phaseNames.back()};
  std::set<std::string> legacy;
  unsigned threads = 1;
  /// From 0 to 3. Level 2 and above may reassociate reductions and approximate f32 functions.
  unsigned optLevel = 2;
  bool fusion = true;
  bool deabstraction = true; ///< Without it, calls and slots stay.
  bool scheduling = true;    ///< Without it, transfers keep their places.
  ScheduleOptions schedule;
  CudaOptions cuda;

  bool isGpu() const { return target != "host"; }
};

} // namespace irfarm::compiler
