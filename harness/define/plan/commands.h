#pragma once

// The command lines of a experiment, with their variables filled in.

#include "harness/define/generate/generate.h"
#include "harness/define/plan/plan.h"
#include "harness/define/suite/variables.h"

namespace irfarm::plan {

struct Invocation {
  suite::Command argv;
  std::filesystem::path folder;           ///< The working folder.
  std::map<std::string, std::string> env; ///< Beyond the harness's own.
};

/// One subject on one shard, and where its files are.
struct SampleSetup {
  std::uint32_t caseIndex = 0;
  model::Step step = model::Step::Command;
  std::uint32_t shard = 0;
  std::uint32_t subject = 0;
  std::filesystem::path input;
  std::filesystem::path folder; ///< Private to the sample.
  std::filesystem::path artifact;
  generate::Reference reference;

  std::filesystem::path workdir;
  /// One that includes the file's precompiled header, and has the subject's own version beside it.
  std::filesystem::path header;
  std::uint32_t cores = 0;

  std::filesystem::path output() const { return folder / "output"; }
  std::filesystem::path metrics() const { return folder / "metrics.json"; }
  /// Each replica has its own.
  std::filesystem::path result(std::size_t index, std::uint32_t replicas) const {
    return folder / ("result-" + std::to_string(index) +
                     (replicas > 1 ? "-" + std::string(generate::replicaMark) : "") + ".npy");
  }
};

const StepCommands& commandsOf(const Experiment& experiment, const SampleSetup& setup);
/// Any of the step's commands or the procedure's.
Invocation invoke(const Experiment& experiment, const SampleSetup& setup,
                  const suite::Command& command, suite::Variables overrides = {});
Invocation measuredCommand(const Experiment& experiment, const SampleSetup& setup);
/// Precompiles `setup.header` with the workload's own command and the file's arguments.
Invocation precompileCommand(const Experiment& experiment, const SampleSetup& setup);
/// For a workload with its own `generate`.
Invocation generateCommand(const Experiment& experiment, std::uint32_t caseIndex,
                           std::uint32_t shard);
/// For a workload with a built-in `generator`.
generate::ShardSpec shardSpecOf(const Experiment& experiment, std::uint32_t caseIndex,
                                std::uint32_t shard);

/// The file that `invocation` starts, found on its own PATH.
std::optional<std::filesystem::path> findProgram(const Invocation& invocation);

} // namespace irfarm::plan
