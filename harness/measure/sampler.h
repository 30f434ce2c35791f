#pragma once

#include "harness/measure/node.h"
#include "harness/measure/pair_runner.h"
#include "harness/measure/program_watch.h"

namespace irfarm::measure {

/// Carries out one rank's tasks, one at a time. It takes a pair again until what came of it can be
/// believed: a failure must repeat, and a suspension says nothing.
class Sampler {
public:
  Sampler(const plan::Plan& plan, Workbench& bench, const Allowance& allowance)
      : plan(plan), bench(bench), allowance(allowance), inputs(plan, bench),
        groundwork(plan, bench) {}

  /// Binds the calling thread to the task's cores, or to others if another job has those. After a
  /// result with a fault, call it no more.
  TaskResult run(Task task);

private:
  /// Adds the round's attempts to `result`. False if the task must end with it.
  bool takeRound(PairRunner& runner, const Task& task, std::uint32_t round, TaskResult& result);
  /// Fails a sample for a benchmark that reports an error, until that is known to be its way.
  bool failNewErrors(record::Sample& sample, bool isPersistent);

  const plan::Plan& plan;
  Workbench& bench;
  const Allowance& allowance;
  Inputs inputs;
  Groundwork groundwork;
  PageCache pageCache;
  ProgramWatch programs;
  /// Case, subject and benchmark.
  std::set<std::tuple<std::uint32_t, std::uint32_t, const record::Series*>> knownErrors;
};

} // namespace irfarm::measure
