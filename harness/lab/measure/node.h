#pragma once

#include "harness/lab/measure/task.h"

#include <set>
#include <sys/types.h>

namespace irfarm::measure {

/// What one rank may use of its node.
struct NodeShare {
  model::Machine machine;
  /// Logical CPUs: one thread of each core, and only then the threads that share those cores.
  std::vector<std::uint32_t> cores;
  /// For each of `cores`, the number of its physical core. Empty if each is one of its own.
  std::vector<std::uint32_t> physicalCores;
  /// The cores' worth of time that the job's control group may use on this node. 0 for no limit.
  std::uint32_t coreQuota = 0;
  std::vector<Gpu> gpus;
  double memoryBytes = 0;            ///< Free now, within any control group's limit.
  std::set<std::string> instruments; ///< The names of those that are installed.
  std::string whyNoCuda;             ///< If the driver was asked for GPUs, and gave none.
  std::uint32_t oldestGpu = 0;       ///< As in plan::Hardware.

  std::uint32_t coreOf(std::uint32_t thread) const;
  /// Of physical cores.
  std::size_t coreCount() const;
};

/// Without its GPUs; see gpus.h.
NodeShare surveyNode();

std::string hostName();

/// Binds the calling thread.
void pinThread(const std::vector<std::uint32_t>& cores);

} // namespace irfarm::measure
