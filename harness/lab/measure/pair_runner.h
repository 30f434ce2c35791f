#pragma once

#include "harness/lab/measure/file_usage.h"
#include "harness/lab/measure/fresh_copies.h"
#include "harness/lab/measure/inputs.h"
#include "harness/lab/measure/instrument.h"
#include "harness/lab/measure/page_cache.h"
#include "harness/lab/measure/preparation.h"

namespace irfarm::measure {

inline bool hasFailed(const model::Sample& sample) { return sample.status != model::Status::Ok; }

/// One execution of each side, whatever came of it.
struct Attempt {
  std::vector<model::Sample> samples; ///< BASE first.
  FileUsage fileUsage;
  bool wasSuspended = false;
  bool usedSeveralCores = false;
};

/// Executes one task's pairs, on an input that is ready.
class PairRunner {
public:
  PairRunner(const plan::Experiment& experiment, Workspace& workspace, Preparation& preparation,
             const Task& task, Input& input);

  /// Does what precedes sampling. If a subject cannot be measured, returns the sample that says so.
  std::optional<model::Sample> prepare(PageCache& pageCache);

  /// Throws std::system_error if the scratch disk is full through no fault of a subject.
  Attempt run(std::uint32_t round, bool watchesFiles);

  /// From now on, each sample follows an execution of its own side, and so does not find the
  /// other's work done. False if that was so already, or `prepare` sees to it.
  bool separateSides();

  /// What `ldd` lists for each side's program, for where the kernel cannot watch files.
  std::vector<model::Binary> linkedLibraries();

private:
  /// One subject in one runner.
  struct Side {
    Workspace::Runner* runner;
    plan::SampleSetup setup;
    launcher::Launch launch;
  };
  using Sides = std::vector<Side>; ///< In the order in which they start.

  Sides sidesOf(const std::vector<std::uint32_t>& subjects) const;
  launcher::Launch launchOf(plan::Invocation invocation, const plan::SampleSetup& setup) const;
  /// Tries untimed work a few times. If it keeps failing, returns the sample that says so.
  std::optional<model::Sample>
  persist(const Side& side, const std::function<std::optional<StepFailure>()>& work) const;
  std::optional<StepFailure> prepareSide(Side& side);
  std::optional<StepFailure> ensureArtifact(const Side& side);
  void warmUp(const Side& side);
  std::array<fs::path, 2> programs() const;
  std::optional<Sides> onFreshCopies(const Sides& originals, std::uint32_t round);

  Attempt runOnce(Sides sides, std::uint32_t round, bool watchesFiles);
  /// The side's launch, under irfarm-profiler if the task is for that.
  launcher::Launch timedLaunch(const Side& side) const;
  /// Gives the side a fresh {workdir}, and runs the workload's `prepare`.
  std::optional<StepFailure> setUp(const Side& side, Trace* trace) const;
  /// Fills in `sample`, and checks what the execution left.
  std::optional<StepFailure> examine(const Side& side, const launcher::Outcome& outcome,
                                     model::Sample& sample) const;
  std::optional<StepFailure> readOutput(const Side& side, model::Sample& sample) const;
  std::optional<StepFailure> checkAnswer(const Side& side) const;
  void requireOutputsAlike(const Sides& sides, std::vector<model::Sample>& samples) const;
  bool blameFloods(const Sides& sides, std::vector<model::Sample>& samples) const;

  model::Sample blankSample(const Side& side, std::uint32_t round) const;
  void fail(model::Sample& sample, const Side& side, const StepFailure& problem) const;
  const plan::StepCommands& commandsOf(const Side& side) const {
    return plan::commandsOf(experiment, side.setup);
  }

  const plan::Experiment& experiment;
  Workspace& workspace;
  Preparation& preparation;
  const Task& task;
  Input& input;
  const suite::Procedure& workload;
  model::Step step;
  const Instrument* instrument;              ///< Null if the subject runs directly.
  std::map<std::uint32_t, fs::path> headers; ///< By subject; see plan::SampleSetup.
  std::array<Sides, 2> orders;               ///< BASE first, and HEAD first.
  bool separatesSides = false;
  std::optional<std::uint32_t> lastSubject; ///< To have been executed in this task.
  bool wantsCopies = false;
  std::optional<FreshCopies> copies;
  double lastCpuSeconds = 0;
};

/// Whether HEAD starts first. It is seeded, and each two rounds hold both orders.
bool headStartsFirst(const Task& task, std::uint32_t round, std::uint64_t seed);

} // namespace irfarm::measure
