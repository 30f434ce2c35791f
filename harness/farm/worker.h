#pragma once

#include "harness/farm/world.h"
#include "harness/measure/node.h"
#include "harness/measure/sampler.h"

#include <future>

namespace irfarm::farm {

/// Measures on another thread, so that the main one keeps answering messages.
class Worker {
public:
  Worker(const plan::Plan& plan, measure::Workbench& bench) : sampler(plan, bench) {}
  /// Gives up the pair in flight, if there is one.
  ~Worker();

  void start(measure::Task task);
  bool isBusy() const { return result.valid(); }
  /// Waits that long, or until the task is done.
  std::optional<measure::TaskResult> await(std::chrono::microseconds patience);

private:
  measure::Sampler sampler;
  std::future<measure::TaskResult> result;
};

/// What this rank can give to `plan`.
measure::Allowance surveyFor(const plan::Plan& plan, measure::Workbench& bench);

/// The life of every rank but 0, from its Hello to its Bye. `loadPlan` may throw.
void serveCoordinator(World& world, measure::Workbench& bench,
                      const std::function<plan::Plan()>& loadPlan);

} // namespace irfarm::farm
