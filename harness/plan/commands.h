#pragma once

// The command lines of a plan, with their variables filled in.

#include "harness/generate/generate.h"
#include "harness/plan/plan.h"
#include "harness/suite/variables.h"

namespace irfarm::plan {

struct Invocation {
  suite::Command argv;
  std::filesystem::path folder;           ///< The working folder.
  std::map<std::string, std::string> env; ///< Beyond the harness's own.
};

/// One subject on one shard, and where its files are.
struct Job {
  std::uint32_t caseIndex = 0;
  std::uint32_t shard = 0;
  std::uint32_t subject = 0;
  std::filesystem::path input;
  std::filesystem::path folder; ///< Private to the sample.
  std::filesystem::path module; ///< For the Run step, as is `reference`.
  generate::Reference reference;
  std::string runTarget; ///< As in record::Workload.
  std::filesystem::path workdir;
  /// One that includes the file's precompiled header, and has the subject's own version beside it.
  std::filesystem::path header;
  std::uint32_t cores = 0; ///< That the sample has, or 0 for the workload's.

  std::filesystem::path output() const { return folder / "output"; }
  std::filesystem::path metrics() const { return folder / "metrics.json"; }
  std::filesystem::path result(std::size_t index) const {
    return folder / ("result-" + std::to_string(index) + ".npy");
  }
};

Invocation measuredCommand(const Plan& plan, const Job& job, record::Step step);
/// Compiles the module that the Run step takes.
Invocation moduleCommand(const Plan& plan, const Job& job);
/// The Compile step with ptxas, which is left out of the samples, if that would add counters.
std::optional<Invocation> assemblerCommand(const Plan& plan, const Job& job);
/// Precompiles `job.header` with the workload's own command and the file's arguments.
Invocation precompileCommand(const Plan& plan, const Job& job);
Invocation prepareCommand(const Plan& plan, const Job& job);
Invocation checkCommand(const Plan& plan, const Job& job);

/// For a workload with its own `generate`.
Invocation generateCommand(const Plan& plan, std::uint32_t caseIndex, std::uint32_t shard);
/// For a workload with a built-in `generator`.
generate::Request generateRequest(const Plan& plan, std::uint32_t caseIndex, std::uint32_t shard);

/// What the bundled compiler is measured for.
std::string compileTarget(const suite::Workload& workload);

/// The bundled tools' commands, unexpanded.
suite::Command compileTemplate(const suite::Workload& workload, const suite::Subject& subject);
suite::Command runTemplate(const suite::Workload& workload, const suite::Subject& subject);

/// The file that `invocation` starts, found on its own PATH.
std::optional<std::filesystem::path> findProgram(const Invocation& invocation);

} // namespace irfarm::plan
