#include "harness/lab/probe/real_tool.h"

#include "harness/lab/measure/core_claim.h"
#include "harness/lab/measure/profiling.h"

#include <chrono>
#include <fcntl.h>

namespace irfarm::probe {
namespace {

constexpr double profileHertz = 4000;
constexpr double corePatienceSeconds = 2;
/// A shell reports a signal as a status above this.
constexpr int signalStatus = 128;

Ending endingOf(const launcher::Outcome& outcome) {
  if (outcome.succeeded())
    return Ending::Ok;
  if (outcome.ending == launcher::Ending::Timeout)
    return Ending::TimedOut;
  return outcome.ending == launcher::Ending::Exited && outcome.code <= signalStatus
             ? Ending::Refused
             : Ending::Crashed;
}

class RealTool final : public Tool {
public:
  RealTool(const Assignment& assignment, const plan::Experiment& experiment,
           measure::Workspace& workspace, std::vector<std::uint32_t> cores)
      : assignment(assignment), experiment(experiment), workspace(workspace),
        runner(workspace.runner(0)), task{.cores = std::move(cores)}, inputs(workspace.scratch()) {}

  bool hasBase() const override { return experiment.subjects.size() > 1; }
  double now() const override {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  }
  std::uint64_t bytesOf(const generate::Shape& shape, std::uint64_t size) override {
    return fs::file_size(inputOf(shape, size));
  }

  Execution run(const Target& target, double limitSeconds) override {
    const launcher::Launch launch = launchOf(target, limitSeconds);
    runner.launcher.start(launch);
    const launcher::Outcome outcome = workspace.wait(runner);
    Execution execution{endingOf(outcome), outcome.totals[metrics::cpu]};
    if (const auto problem = measure::failureOf(outcome, launch, runner)) {
      if (workspace.isFull())
        throw std::system_error(ENOSPC, std::generic_category(),
                                "cannot write in " + workspace.scratch().string());
      execution.what = problem->failure.message;
      execution.log = problem->failure.errorTail;
    } else {
      // Its length tells well enough whether a pass did anything.
      execution.outputBytes = runner.bytes();
    }
    runner.clear();
    return execution;
  }

  bool ignoresInput(const generate::Shape& shape, double limitSeconds) override {
    runner.launcher.start(
        launchOf({.shape = shape}, inputs.path() / ("absent" + shape.suffix()), limitSeconds));
    const bool succeeded = workspace.wait(runner).succeeded();
    runner.clear();
    return succeeded;
  }

  model::Profiles profile(const std::vector<Target>& targets, double limitSeconds) override {
    const TempFolder folder(workspace.scratch());
    const fs::path recordings = folder.path() / "stacks";
    for (const Target& target : targets) {
      const bool failed = workspace
                              .runUntimed(runner, measure::profiled(launchOf(target, limitSeconds),
                                                                    recordings, profileHertz))
                              .has_value();
      runner.clear();
      if (failed)
        return {};
    }
    return measure::readStacks(workspace, task, recordings);
  }

private:
  /// They stay until the assignment ends.
  fs::path inputOf(const generate::Shape& shape, std::uint64_t size) {
    const auto [place, isNew] = written.try_emplace(
        {shape, size}, inputs.path() / (std::to_string(written.size()) + shape.suffix()));
    if (isNew)
      generate::emit({.family = "shape", .size = size, .params = {{"shape", shape.text()}}},
                     openFile(place->second, O_WRONLY | O_CREAT).get());
    return place->second;
  }

  launcher::Launch launchOf(const Target& target, double limitSeconds) {
    return launchOf(target, inputOf(target.shape, target.size), limitSeconds);
  }

  launcher::Launch launchOf(const Target& target, const fs::path& input, double limitSeconds) {
    const plan::SampleSetup setup{
        .subject = target.isBase ? 0 : static_cast<std::uint32_t>(experiment.subjects.size() - 1),
        .input = input,
        .folder = runner.folder,
        .workdir = runner.folder};
    plan::Invocation invocation = plan::invoke(
        experiment, setup,
        target.pass.empty() ? plan::commandsOf(experiment, setup).measured : assignment.command,
        {{"pass", {{target.pass}}}, {"size", {{std::to_string(target.size)}}}});
    // Naming the frames of a crash would take a second.
    invocation.env.try_emplace("LLVM_DISABLE_SYMBOLIZATION", "1");
    launcher::Launch launch =
        workspace.prepare(invocation, task, experiment.procedureOf(0).measure);
    launch.limits.seconds = limitSeconds;
    launch.limits.sharesCore = true;
    launch.outputFile = runner.folder / "standard-output";
    return launch;
  }

  const Assignment& assignment;
  const plan::Experiment& experiment;
  measure::Workspace& workspace;
  measure::Workspace::Runner& runner;
  measure::Task task;
  TempFolder inputs;
  std::map<std::pair<generate::Shape, std::uint64_t>, fs::path> written;
};

} // namespace

Report carryOut(const Assignment& assignment, const plan::Experiment& experiment,
                measure::Workspace& workspace, const measure::NodeShare& nodeShare) {
  try {
    const measure::CoreClaim claim(nodeShare, assignment.cores, workspace.cancellation(),
                                   corePatienceSeconds);
    if (claim.cores().empty())
      return {};
    measure::pinThread(claim.cores());
    RealTool tool(assignment, experiment, workspace, claim.cores());
    return carryOut(assignment, tool);
  } catch (const std::exception& error) {
    return {.fault = error.what()};
  }
}

} // namespace irfarm::probe
