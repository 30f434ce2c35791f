#pragma once

#include "harness/record/record.h"

#include <sys/types.h>

namespace irfarm::measure {

/// What one rank may use of its node.
struct Allowance {
  record::Machine machine;
  /// Logical CPUs: one thread of each core, and only then the threads that share those cores.
  std::vector<std::uint32_t> cores;
  std::vector<std::string> gpus; ///< As CUDA_VISIBLE_DEVICES names them.
  double memoryBytes = 0;        ///< Free now, within any control group's limit.
  bool hasValgrind = false;
};

Allowance surveyNode();

/// Binds the calling thread.
void pinThread(const std::vector<std::uint32_t>& cores);

} // namespace irfarm::measure
