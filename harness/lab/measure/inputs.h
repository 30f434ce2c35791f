#pragma once

#include "harness/lab/measure/workspace.h"

#include <list>
#include <set>

namespace irfarm::measure {

/// One shard on this rank's disk, with all that has been derived from it.
struct Input {
  Input(std::uint32_t caseIndex, std::uint32_t shard, const fs::path& scratch)
      : caseIndex(caseIndex), shard(shard), folder(scratch) {}

  std::uint32_t caseIndex;
  std::uint32_t shard;
  TempFolder folder;
  fs::path path;
  std::uint64_t hash = 0;
  std::optional<StepFailure> problem; ///< Why there is no input.
  std::optional<generate::Reference> reference;
  std::set<std::pair<model::Step, std::uint32_t>> warmedUp; ///< With each subject.

  /// Where a subject's {.artifact} is kept. All have one length.
  fs::path artifact(std::uint32_t subject) const;
  /// A subject's {workdir}, where that is kept from one sample to the next.
  fs::path workdir(std::uint32_t subject) const;
};

/// Makes inputs on demand, and keeps only the last two, however many shards a case has.
class Inputs {
public:
  Inputs(const plan::Experiment& experiment, Workspace& workspace)
      : experiment(experiment), workspace(workspace) {}

  /// Valid until the next call. Throws std::system_error when the scratch disk cannot take it.
  Input& get(const Task& task);

private:
  void make(Input& input, const Task& task);

  const plan::Experiment& experiment;
  Workspace& workspace;
  std::list<Input> recent;
};

} // namespace irfarm::measure
