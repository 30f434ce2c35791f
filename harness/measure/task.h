#pragma once

#include "harness/record/record.h"

namespace irfarm::measure {

struct Gpu {
  /// As this rank's CUDA_VISIBLE_DEVICES names it. Under Slurm, each rank may call its own "0".
  std::string name;
  std::string id; ///< The same for every rank of the node: its UUID, where the driver tells.

  bool operator==(const Gpu&) const = default;
};

/// Consecutive rounds of one shard, on the cores and GPUs that it has to itself.
struct Task {
  std::uint64_t id = 0;
  record::Track track;
  record::Mode mode = record::Mode::Duet;
  std::uint32_t shard = 0;
  std::uint32_t firstRound = 0;
  std::uint32_t rounds = 1;
  bool cachegrind = false;
  /// It has more cores than its mode takes. If a side uses them, the pair is a multicore one.
  bool offersCores = false;
  bool sharesFiles = false; ///< Its sides are known to.
  std::vector<std::uint32_t> cores;
  std::vector<Gpu> gpus;
  std::string runTarget; ///< As in record::Workload.
  /// Those of the run that this rank has not been told of yet, and when the run started.
  std::vector<record::Binary> programs;
  double runStarted = 0;
};

struct TaskResult {
  /// Whole pairs, BASE first, without rank and machine. They end at one that failed for good.
  std::vector<record::Sample> samples;
  std::vector<record::Binary> binaries; ///< The files that watched pairs used.
  bool foundCoresTaken = false;         ///< By another job, for so long that it gave up.
  double samplingSeconds = 0;           ///< Without preparing the input.
  /// Why this rank cannot go on, such as a full disk. No subject is to blame for it.
  std::string fault;
};

/// The GPUs' names or ids, with commas between.
std::string listOf(const std::vector<Gpu>& gpus, std::string Gpu::* member);

/// Of one pair, while its sides fail by turns.
inline constexpr int mostAttempts = 12;

/// Cachegrind's slowdown, by which its time limit is longer.
inline constexpr double cachegrindSlowdown = 50;

} // namespace irfarm::measure
