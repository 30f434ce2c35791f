#pragma once

#include "harness/measure/inputs.h"
#include "harness/measure/page_cache.h"

namespace irfarm::measure {

/// Carries out one rank's tasks, one at a time.
class Sampler {
public:
  Sampler(const plan::Plan& plan, Workbench& bench)
      : plan(plan), bench(bench), inputs(plan, bench) {}

  /// Binds the calling thread to the task's cores. After a result with a fault, call it no more.
  TaskResult run(const Task& task);

private:
  const plan::Plan& plan;
  Workbench& bench;
  Inputs inputs;
  PageCache pageCache;
};

/// Whether HEAD starts first. It is seeded, and each two rounds hold both orders.
bool headStartsFirst(const Task& task, std::uint32_t round, std::uint64_t seed);

} // namespace irfarm::measure
