#pragma once

#include "harness/measure/task.h"

#include <sys/types.h>

namespace irfarm::measure {

/// What one rank may use of its node.
struct Allowance {
  record::Machine machine;
  /// Logical CPUs: one thread of each core, and only then the threads that share those cores.
  std::vector<std::uint32_t> cores;
  std::vector<Gpu> gpus;
  double memoryBytes = 0; ///< Free now, within any control group's limit.
  bool hasValgrind = false;
  std::string whyNoCuda; ///< If the driver was asked for GPUs, and gave none.
};

/// Without its GPUs; see gpus.h.
Allowance surveyNode();

std::string hostName();

/// Binds the calling thread.
void pinThread(const std::vector<std::uint32_t>& cores);

} // namespace irfarm::measure
