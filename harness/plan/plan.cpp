#include "harness/plan/plan.h"

#include "harness/generate/generate.h"
#include "harness/plan/commands.h"
#include "harness/plan/selection.h"
#include "harness/record/fields.h"
#include "harness/support/hash.h"
#include "harness/support/secrets.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::plan {
namespace {

/// What mlir-opt holds for each op, and before it reads any.
constexpr double bytesPerOp = 700;
constexpr double idleCompilerBytes = 128 << 20;

std::string inputOf(const suite::Workload& workload) {
  if (!workload.files.empty())
    return "files";
  std::string text = fmt::format(
      "{} seed={}", workload.generate.empty() ? workload.generator : shellJoin(workload.generate),
      workload.seed);
  for (const auto& [key, value] : workload.params)
    text += fmt::format(" {}={}", key, value);
  return text;
}

std::string commandOf(const suite::Workload& workload, bool executes) {
  const std::string before = workload.prepare.empty() ? "" : shellJoin(workload.prepare) + "; ";
  if (!workload.command.empty())
    return before + shellJoin(workload.command);
  const std::string compile = before + shellJoin(compileTemplate(workload, {}));
  return executes ? compile + "; " + shellJoin(runTemplate(workload, {})) : compile;
}

record::Workload describe(const suite::Workload& workload) {
  constexpr std::array metrics{"cpu", "wall", "instructions", "device"};
  const suite::Measure& measure = workload.measure;
  const generate::FamilyInfo* family =
      workload.generator.empty() ? nullptr : &generate::family(workload.generator);
  const bool bundled = workload.command.empty();
  const bool executes = bundled && workload.stopAfter.empty() && family && family->runnable;
  return {.name = workload.name,
          .input = secrets::masked(inputOf(workload)),
          .command = secrets::masked(commandOf(workload, executes)),
          .unit = family ? family->unit : "",
          .bundled = bundled,
          .executes = executes,
          .judgeTotal = workload.phases != suite::PhaseFormat::GoogleBenchmark,
          .metric = metrics[static_cast<std::size_t>(measure.metric)],
          .threshold = measure.threshold,
          .minSamples = measure.minSamples,
          .maxSamples = measure.maxSamples.value_or(0),
          .pairing = measure.pairing,
          .cores = workload.cores.value_or(1),
          .mayUseMoreCores = !workload.cores,
          .hasWallTimers = suite::circumstancesOf(workload).hasWallTimers,
          .timeoutSeconds = measure.timeoutSeconds,
          .gpus = bundled && !executes ? 0
                                       : std::max<std::uint32_t>(
                                             workload.gpus, workload.target == suite::Target::Cuda),
          .compileTarget = bundled ? compileTarget(workload) : "",
          .runTarget = executes ? compileTarget(workload) : ""};
}

void addCases(Plan& plan, std::uint32_t index) {
  const suite::Workload& workload = plan.suite.workloads[index];
  // An exponent's two top steps take three sizes.
  if (workload.sizes.size() >= 3)
    plan.run.cases.push_back({.workload = index, .size = 1, .startup = true});
  for (const std::uint64_t size : workload.sizes)
    plan.run.cases.push_back({.workload = index, .size = size, .shards = workload.shards});
  plan.files.resize(plan.run.cases.size());
  for (const suite::InputFile& file : workload.files) {
    plan.run.cases.push_back({.workload = index, .file = file.name});
    plan.files.emplace_back(file);
  }
}

std::size_t countCases(const suite::Suite& suite) {
  std::size_t count = 0;
  for (const suite::Workload& workload : suite.workloads)
    count += workload.sizes.size() + workload.files.size();
  return count;
}

void applyFocus(record::Workload& workload, const Focus& focus) {
  workload.focusPhase = focus.phase;
  workload.focusMetric = focus.metric;
  workload.threshold = focus.threshold;
}

std::uint64_t fingerprintOf(const Plan& plan, const Recipe& recipe) {
  std::string text = plan.suite.text;
  for (const record::Subject& subject : plan.run.subjects)
    text += '\0' + subject.name + subject.buildKey + (subject.isBuilt() ? "" : " unbuilt");
  if (recipe.purpose != record::Purpose::Run)
    text += fmt::format("\n{} {} {} {}", record::nameOf(recipe.purpose), recipe.focus.phase,
                        recipe.focus.metric, recipe.focus.threshold);
  for (const record::Case& item : plan.run.cases)
    text += '\0' + record::caseLabel(plan.run, item);
  return hashBytes(text);
}

} // namespace

Plan makePlan(suite::Suite suite, const Selection& selection) {
  return makePlan(std::move(suite), Recipe{.selection = selection});
}

Plan makePlan(suite::Suite suite, const Recipe& recipe) {
  Plan plan{.suite = std::move(suite)};
  plan.run.subjects = chooseSubjects(plan.suite, recipe);
  const std::size_t allCases = countCases(plan.suite);
  chooseCases(plan.suite, recipe.selection);
  for (std::uint32_t index = 0; index < plan.suite.workloads.size(); ++index) {
    record::Workload& workload =
        plan.run.workloads.emplace_back(describe(plan.suite.workloads[index]));
    if (recipe.purpose == record::Purpose::Probe)
      applyFocus(workload, recipe.focus);
    if (recipe.maxSamples > 0)
      workload.maxSamples = recipe.maxSamples;
    addCases(plan, index);
  }
  plan.run.header = {.suite = plan.suite.name,
                     .suitePath = plan.suite.path,
                     .suiteText = plan.suite.maskedText,
                     .version = IRFARM_VERSION,
                     .fingerprint = fingerprintOf(plan, recipe),
                     .purpose = recipe.purpose,
                     .repository = recipe.repository,
                     .suiteHash = hashBytes(plan.suite.text),
                     .isNarrow = countCases(plan.suite) < allCases};
  return plan;
}

bool mayUseGpus(const Plan& plan) {
  return std::ranges::any_of(plan.run.workloads, [](const record::Workload& workload) {
    return workload.gpus > 0 || workload.runTarget == "cuda";
  });
}

double expectedMemoryBytes(const Plan& plan, std::uint32_t caseIndex) {
  const record::Case& item = plan.run.cases[caseIndex];
  const suite::Workload& workload = plan.workloadOf(caseIndex);
  const double opsPerUnit =
      workload.generator.empty() ? 0 : generate::family(workload.generator).opsPerUnit;
  return std::min(idleCompilerBytes +
                      bytesPerOp * opsPerUnit * static_cast<double>(item.size) / item.shards,
                  static_cast<double>(workload.measure.memoryLimitBytes));
}

} // namespace irfarm::plan
