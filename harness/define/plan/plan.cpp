#include "harness/define/plan/plan.h"

#include "harness/base/support/hash.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/define/generate/generate.h"
#include "harness/define/plan/bundled.h"
#include "harness/define/plan/selection.h"
#include "harness/define/suite/variables.h"
#include "harness/model/fields.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::plan {
namespace {

/// What mlir-opt holds for each op, and before it reads any.
constexpr double bytesPerOp = 700;
constexpr double idleCompilerBytes = 128 << 20;

std::string inputOf(const suite::WorkloadSpec& workload) {
  if (!workload.files.empty())
    return "files";
  std::string text = fmt::format(
      "{} seed={}", workload.generate.empty() ? workload.generator : shellJoin(workload.generate),
      workload.seed);
  for (const auto& [key, value] : workload.params)
    text += fmt::format(" {}={}", key, value);
  return text;
}

model::Workload describe(const suite::WorkloadSpec& workload) {
  const suite::Measure& measure = workload.measure;
  const bool judgesTotal = !workload.reader() || !workload.reader()->timesBenchmarks;
  return {.name = workload.name,
          .input = secrets::masked(inputOf(workload)),
          .command = shellJoin(workload.command),
          .unit = workload.generator.empty() ? "" : generate::family(workload.generator).unit,
          .judgeTotal = judgesTotal,
          .metric = measure.metric,
          .threshold = measure.threshold,
          .memoryThreshold = measure.memoryThreshold.value_or(
              std::max(measure.threshold, stats::tuning::memoryThreshold)),
          .judgeMemory = measure.judgesMemory,
          .isProject = workload.files.size() >= stats::tuning::fewestProjectFiles &&
                       measure.pairing == model::Pairing::Auto && !measure.isMinSamplesChosen &&
                       measure.minSamples == suite::Measure().minSamples && judgesTotal,
          .minSamples = measure.minSamples,
          .maxSamples = measure.maxSamples.value_or(0),
          .pairing = measure.pairing,
          .cores = workload.cores.value_or(1),
          .mayUseMoreCores = !workload.cores,
          .hasWallTimers = suite::circumstancesOf(workload).hasWallTimers,
          .timeoutSeconds = measure.timeoutSeconds,
          .gpus = workload.gpus};
}

void addCases(Experiment& experiment, const suite::WorkloadSpec& workload, std::uint32_t index) {
  // An exponent's two top steps take three sizes.
  if (workload.sizes.size() >= 3)
    experiment.run.cases.push_back({.workload = index, .size = 1, .startup = true});
  for (const std::uint64_t size : workload.sizes)
    experiment.run.cases.push_back({.workload = index, .size = size, .shards = workload.shards});
  experiment.files.resize(experiment.run.cases.size());
  for (const suite::InputFile& file : workload.files) {
    experiment.run.cases.push_back({.workload = index, .file = file.name});
    experiment.files.emplace_back(file);
  }
}

std::size_t countCases(const suite::Suite& suite) {
  std::size_t count = 0;
  for (const suite::WorkloadSpec& workload : suite.workloads)
    count += workload.sizes.size() + workload.files.size();
  return count;
}

void applyFocus(model::Workload& workload, const Focus& focus) {
  workload.focusPhase = focus.phase;
  workload.focusMetric = focus.metric;
  workload.threshold = workload.memoryThreshold = focus.threshold;
  workload.isProject = false;
}

std::uint64_t fingerprintOf(const Experiment& experiment, const ExperimentSpec& spec,
                            std::string text) {
  for (const model::Subject& subject : experiment.run.subjects)
    text += '\0' + subject.name + subject.buildKey + (subject.isBuilt() ? "" : " unbuilt");
  if (spec.purpose != model::Purpose::Run)
    text += fmt::format("\n{} {} {} {}", model::nameOf(spec.purpose), spec.focus.phase,
                        model::nameOf(spec.focus.metric), spec.focus.threshold);
  for (const model::Case& item : experiment.run.cases)
    text += '\0' + model::caseLabel(experiment.run, item);
  return hashBytes(text);
}

} // namespace

Experiment makeExperiment(suite::Suite suite, const ExperimentSpec& spec,
                          const std::optional<Hardware>& hardware) {
  Experiment experiment{.run = {.subjects = chooseSubjects(suite, spec)}, .folder = suite.folder};
  for (const suite::SubjectSpec& subject : suite.subjects)
    experiment.subjects.push_back({subject.vars, subject.env, subject.prefix});
  const std::size_t allCases = countCases(suite);
  chooseCases(suite, spec.selection);
  for (const suite::WorkloadSpec& workload : suite.workloads) {
    const auto index = static_cast<std::uint32_t>(experiment.procedures.size());
    experiment.procedures.push_back(static_cast<const suite::Procedure&>(workload));
    model::Workload& described = experiment.run.workloads.emplace_back(describe(workload));
    if (workload.command.empty())
      addBundledSteps(experiment, workload, suite.subjects, hardware);
    else
      for (std::uint32_t subject = 0; subject < experiment.subjects.size(); ++subject)
        experiment.commands[{index, model::Step::Command, subject}] = {workload.command};
    described.command = secrets::masked(
        (workload.prepare.empty() ? "" : shellJoin(workload.prepare) + "; ") + described.command);
    if (!spec.focus.phase.empty())
      applyFocus(described, spec.focus);
    if (spec.maxSamples > 0)
      described.maxSamples = spec.maxSamples;
    addCases(experiment, workload, index);
  }
  experiment.run.header = {.suite = suite.name,
                           .suitePath = suite.path,
                           .suiteText = suite.maskedText,
                           .version = IRFARM_VERSION,
                           .fingerprint = fingerprintOf(experiment, spec, suite.text),
                           .purpose = spec.purpose,
                           .repository = spec.repository,
                           .suiteHash = hashBytes(suite.text),
                           .isNarrow = countCases(suite) < allCases};
  // A run on GPUs may not be resumed on the host.
  if (hardware && experiment.needsCuda)
    experiment.run.header.fingerprint =
        hashBytes(fmt::format("{} cuda", experiment.run.header.fingerprint));
  return experiment;
}

bool mayUseGpus(const Experiment& experiment) {
  return experiment.needsCuda ||
         std::ranges::any_of(experiment.run.workloads, &model::Workload::gpus);
}

bool seemsPrivate(const Experiment& experiment, model::Track track) {
  const suite::Command& command = experiment.commandsOf(track.caseIndex, track.step, 0).measured;
  return experiment.procedureOf(track.caseIndex).reader() || suite::mentions(command, "output") ||
         suite::mentions(command, "workdir");
}

double expectedMemoryBytes(const Experiment& experiment, std::uint32_t caseIndex) {
  const model::Case& item = experiment.run.cases[caseIndex];
  const suite::Procedure& workload = experiment.procedureOf(caseIndex);
  const double opsPerUnit =
      workload.generator.empty() ? 0 : generate::family(workload.generator).opsPerUnit;
  return std::min(idleCompilerBytes +
                      bytesPerOp * opsPerUnit * static_cast<double>(item.size) / item.shards,
                  static_cast<double>(workload.measure.memoryLimitBytes));
}

} // namespace irfarm::plan
