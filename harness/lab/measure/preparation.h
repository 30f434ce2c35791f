#pragma once

#include "harness/lab/measure/workspace.h"

#include <list>

namespace irfarm::measure {

/// What a subject makes once, untimed, for many of a rank's samples.
class Preparation {
public:
  Preparation(const plan::Experiment& experiment, Workspace& workspace)
      : experiment(experiment), workspace(workspace) {}

  /// Sets `setup.header` if the case has a precompiled header, and has the subject make its own.
  std::optional<StepFailure> precompile(plan::SampleSetup& setup, Workspace::Runner& runner,
                                        const Task& task);

  /// Runs the step's `addsCounters`, if it has one.
  std::optional<StepFailure> findCounters(const plan::SampleSetup& setup, Workspace::Runner& runner,
                                          const Task& task);
  /// Adds the counters that `findCounters` found and `sample` lacks.
  void addCounters(model::Sample& sample) const;

private:
  struct Header {
    Header(std::string key, const fs::path& scratch) : key(std::move(key)), folder(scratch) {}

    std::string key; ///< Equal for files that can use the same one.
    TempFolder folder;
  };

  const plan::Experiment& experiment;
  Workspace& workspace;
  std::list<Header> headers; ///< The latest first.
  /// By case, shard, subject and step.
  std::map<std::array<std::uint32_t, 4>, std::vector<model::Reading>> counters;
};

} // namespace irfarm::measure
