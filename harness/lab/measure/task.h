#pragma once

#include "harness/model/run.h"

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
  model::Track track;
  model::Mode mode = model::Mode::Duet;
  std::uint32_t shard = 0;
  std::uint32_t firstRound = 0;
  std::uint32_t rounds = 1;

  /// It has more cores than its mode takes. If a side uses them, the pair is a multicore one.
  bool offersCores = false;
  bool sharesFiles = false; ///< Its sides do, or may.
  std::vector<std::uint32_t> cores;
  std::vector<Gpu> gpus;

  /// Those of the run that this rank has not been told of yet, and when the run started.
  std::vector<model::Binary> programs;
  double runStarted = 0;
  double profileHertz = 0;   ///< Above 0, it takes profiles and no samples.
  bool timesKernels = false; ///< Its profiles are of kernels on a GPU, and not of call stacks.
};

struct TaskResult {
  /// Whole pairs, BASE first, without rank and machine. They end at one that failed for good.
  std::vector<model::Sample> samples;
  std::vector<model::Binary> binaries; ///< The files that watched pairs used.
  bool foundCoresTaken = false;        ///< By another job, for so long that it gave up.
  double samplingSeconds = 0;          ///< Without preparing the input.
  /// Why this rank cannot go on, such as a full disk. No subject is to blame for it.
  std::string fault;
  model::Profiles profiles;
};

/// The GPUs' names or ids, with commas between.
std::string listOf(const std::vector<Gpu>& gpus, std::string Gpu::* member);

/// Of one pair, while its sides fail by turns.
inline constexpr int mostAttempts = 12;

} // namespace irfarm::measure
