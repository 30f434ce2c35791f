#pragma once

#include "harness/record/record.h"

namespace irfarm::measure {

/// Consecutive rounds of one shard, on the cores and GPUs that it has to itself.
struct Task {
  std::uint64_t id = 0;
  record::Track track;
  record::Mode mode = record::Mode::Duet;
  std::uint32_t shard = 0;
  std::uint32_t firstRound = 0;
  std::uint32_t rounds = 1;
  bool cachegrind = false;
  std::vector<std::uint32_t> cores;
  std::vector<std::string> gpus;
};

struct TaskResult {
  /// Whole pairs, BASE first, without rank and machine. They end at the first pair with a failure.
  std::vector<record::Sample> samples;
  double samplingSeconds = 0; ///< Without preparing the input.
  /// Why this rank cannot go on, such as a full disk. No subject is to blame for it.
  std::string fault;
};

/// Cachegrind's slowdown, by which its time limit is longer.
inline constexpr double cachegrindSlowdown = 50;

} // namespace irfarm::measure
