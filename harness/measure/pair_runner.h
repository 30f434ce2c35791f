#pragma once

#include "harness/measure/footprint.h"
#include "harness/measure/fresh_copies.h"
#include "harness/measure/groundwork.h"
#include "harness/measure/inputs.h"
#include "harness/measure/page_cache.h"

namespace irfarm::measure {

/// One execution of each side, whatever came of it.
struct Attempt {
  std::vector<record::Sample> samples; ///< BASE first.
  Footprint footprint;
  bool wasSuspended = false;
  bool usedSeveralCores = false;
};

/// Executes one task's pairs, on an input that is ready.
class PairRunner {
public:
  PairRunner(const plan::Plan& plan, Workbench& bench, Groundwork& groundwork, const Task& task,
             Input& input);

  /// Does what precedes sampling. If a subject cannot be measured, returns the sample that says so.
  std::optional<record::Sample> prepare(PageCache& pageCache);

  /// Throws std::system_error if the scratch disk is full through no fault of a subject.
  Attempt run(std::uint32_t round, bool watchesFiles);

  /// From now on, each sample follows an execution of its own side, and so does not find the
  /// other's work done. False if that was so already, or `prepare` sees to it.
  bool separateSides();

  /// What `ldd` lists for each side's program, for where the kernel cannot watch files.
  std::vector<record::Binary> linkedLibraries();

private:
  /// One subject in one lane.
  struct Side {
    Workbench::Lane* lane;
    plan::Job job;
    launcher::Launch launch;
  };
  using Sides = std::vector<Side>; ///< In the order in which they start.

  Sides sidesOf(const std::vector<std::uint32_t>& subjects) const;
  launcher::Launch launchOf(plan::Invocation invocation, const plan::Job& job) const;
  std::optional<Setback> layGroundwork(Side& side);
  std::optional<Setback> ensureModule(const Side& side);
  void warmUp(const Side& side);
  std::array<fs::path, 2> programs() const;
  std::optional<Sides> onFreshCopies(const Sides& originals);

  Attempt runOnce(Sides sides, std::uint32_t round, bool watchesFiles);
  /// Gives the side a fresh {workdir}, and runs the workload's `prepare`.
  std::optional<Setback> setUp(const Side& side, Trace* trace) const;
  /// Fills in `sample`, and checks what the execution left.
  std::optional<Setback> examine(const Side& side, const launcher::Outcome& outcome,
                                 record::Sample& sample) const;
  std::optional<Setback> readOutput(const Side& side, record::Sample& sample) const;
  std::optional<Setback> checkAnswer(const Side& side) const;
  void requireOutputsAlike(const Sides& sides, std::vector<record::Sample>& samples) const;
  bool blameFloods(const Sides& sides, std::vector<record::Sample>& samples) const;

  record::Sample blankSample(const Side& side, std::uint32_t round) const;
  void fail(record::Sample& sample, const Side& side, const Setback& setback) const;
  std::optional<Setback> runUntimed(const Side& side, const plan::Invocation& invocation) const;

  const plan::Plan& plan;
  Workbench& bench;
  Groundwork& groundwork;
  const Task& task;
  Input& input;
  const suite::Workload& workload;
  record::Step step;
  std::map<std::uint32_t, fs::path> headers; ///< By subject; see plan::Job.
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
