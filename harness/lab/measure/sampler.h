#pragma once

// This folder is what one rank does with a *task*: some rounds of one shard of one case. The
// sampler makes the input, has a PairRunner execute both sides for each round, and returns the
// samples. Deciding which tasks there are is for rank 0; see farm/.

#include "harness/lab/measure/node.h"
#include "harness/lab/measure/pair_runner.h"
#include "harness/lab/measure/program_watch.h"

namespace irfarm::measure {

/// Carries out one rank's tasks, one at a time. It takes a pair again until what came of it can be
/// believed: a failure must repeat, and a suspension says nothing.
class Sampler {
public:
  Sampler(const plan::Experiment& experiment, Workspace& workspace, const NodeShare& nodeShare)
      : experiment(experiment), workspace(workspace), nodeShare(nodeShare),
        inputs(experiment, workspace), preparation(experiment, workspace) {}

  /// Binds the calling thread to the task's cores, or to others if another job has those. After a
  /// result with a fault, call it no more.
  TaskResult run(Task task);

private:
  /// Notes more files that subjects load, and has those of BASE and `head` cached alike.
  void cacheAlike(const std::vector<model::Binary>& news, std::uint32_t head);
  /// Adds the round's attempts to `result`. False if the task must end with it.
  bool takeRound(PairRunner& runner, const Task& task, std::uint32_t round, TaskResult& result);
  /// Throws std::runtime_error if an execution fails.
  model::Profiles takeProfiles(PairRunner& runner, const Task& task, const Input& input);

  /// Marks a sample as failed if a benchmark reports an error, so that it is retried. One that has
  /// erred on every attempt is not retried again.
  bool failNewErrors(model::Sample& sample, bool isPersistent);

  const plan::Experiment& experiment;
  Workspace& workspace;
  const NodeShare& nodeShare;
  Inputs inputs;
  Preparation preparation;
  PageCache pageCache;
  std::map<std::uint32_t, std::set<fs::path>> loaded; ///< By subject.
  ProgramWatch programs;
  /// Case, subject and benchmark.
  std::set<std::tuple<std::uint32_t, std::uint32_t, const model::Series*>> knownErrors;
};

} // namespace irfarm::measure
