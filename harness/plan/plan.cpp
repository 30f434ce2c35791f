#include "harness/plan/plan.h"

#include "harness/generate/generate.h"
#include "harness/plan/commands.h"
#include "harness/support/error.h"
#include "harness/support/files.h"
#include "harness/support/hash.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <fnmatch.h>
#include <set>

namespace irfarm::plan {
namespace {

/// What mlir-opt holds for each op, and before it reads any.
constexpr double bytesPerOp = 700;
constexpr double idleCompilerBytes = 128 << 20;

template <class Named>
std::vector<std::string> namesIn(const std::vector<Named>& items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Named::name);
  return names;
}

void selectSubjects(suite::Suite& suite, const std::vector<std::string>& names) {
  if (names.empty())
    return;
  std::vector<suite::Subject> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(suite.subjects, name, &suite::Subject::name);
    if (found == suite.subjects.end())
      throw InputError(fmt::format("--subject: {} has no subject '{}'{}", suite.path.string(), name,
                                   suggest(name, namesIn(suite.subjects))));
    if (std::ranges::count(names, name) > 1)
      throw InputError(fmt::format("--subject: '{}' is given twice", name));
    chosen.push_back(*found);
  }
  suite.subjects = std::move(chosen);
}

void selectCases(suite::Suite& suite, const std::string& glob) {
  if (glob.empty())
    return;
  const auto misses = [&](const std::string& name) {
    return name != glob && ::fnmatch(glob.c_str(), name.c_str(), 0) != 0;
  };
  const std::vector<std::string> names = namesIn(suite.workloads);
  for (suite::Workload& workload : suite.workloads) {
    if (!misses(workload.name))
      continue;
    std::erase_if(workload.sizes, [&](std::uint64_t size) {
      return misses(fmt::format("{}/{}", workload.name, size));
    });
    std::erase_if(workload.files,
                  [&](const auto& file) { return misses(workload.name + "/" + file.name); });
  }
  std::erase_if(suite.workloads, [](const auto& workload) {
    return workload.sizes.empty() && workload.files.empty();
  });
  if (suite.workloads.empty())
    throw InputError(
        fmt::format("--only: '{}' matches no workload or case{}", glob, suggest(glob, names)));
}

record::Pairing pairingOf(const suite::Workload& workload) {
  if (workload.measure.pairing == suite::Pairing::Duet)
    return record::Pairing::Duet;
  const bool needsOwnCores = workload.measure.metric == suite::Metric::Wall ||
                             workload.phases == suite::PhaseFormat::MlirTiming ||
                             workload.phases == suite::PhaseFormat::TimeTrace ||
                             workload.cores > 1 || (workload.gpus > 0 && !workload.command.empty());
  return needsOwnCores || workload.measure.pairing == suite::Pairing::Interleaved
             ? record::Pairing::Interleaved
             : record::Pairing::Auto;
}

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
  if (!workload.command.empty())
    return shellJoin(workload.command);
  const std::string compile = shellJoin(compileTemplate(workload, {}));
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
          .input = inputOf(workload),
          .command = commandOf(workload, executes),
          .unit = family ? family->unit : "",
          .bundled = bundled,
          .executes = executes,
          .judgeTotal = workload.phases != suite::PhaseFormat::GoogleBenchmark,
          .metric = metrics[static_cast<std::size_t>(measure.metric)],
          .threshold = measure.threshold,
          .minSamples = measure.minSamples,
          .maxSamples = measure.maxSamples.value_or(0),
          .pairing = pairingOf(workload),
          .cores = workload.cores,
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

std::uint64_t fingerprintOf(const Plan& plan) {
  std::string text = plan.suite.text;
  for (const record::Subject& subject : plan.run.subjects)
    text += '\0' + subject.name;
  for (const record::Case& item : plan.run.cases)
    text += '\0' + record::caseLabel(plan.run, item);
  return hashBytes(text);
}

fs::path requireProgram(const Invocation& invocation, const std::string& owner) {
  if (const auto program = findProgram(invocation))
    return *program;
  const std::string name = invocation.argv.empty() ? "" : invocation.argv.front();
  throw InputError(fmt::format(
      "{}: cannot start '{}': {}", owner, name,
      name.find('/') == std::string::npos ? "it is not on PATH" : "it is not an executable file"));
}

/// Each step's program, and any other that a variable names: the first may be a wrapper.
std::set<fs::path> programsOf(const Plan& plan, std::uint32_t subject) {
  const suite::Subject& own = plan.suite.subjects[subject];
  std::set<fs::path> programs;
  for (std::uint32_t index = 0; index < plan.run.cases.size(); ++index) {
    const Job job{.caseIndex = index, .subject = subject, .input = "input", .folder = "."};
    const suite::Workload& workload = plan.workloadOf(index);
    const std::string owner = fmt::format("{}: workload '{}', subject '{}'",
                                          plan.suite.path.string(), workload.name, own.name);
    // A command may start its own input or output, which does not exist yet.
    const auto isFixed = [](const suite::Command& command) {
      return !command.empty() && !suite::mentions({command.front()}, "input") &&
             !suite::mentions({command.front()}, "output");
    };
    if (workload.command.empty() || isFixed(workload.command))
      for (const record::Step step : record::stepsOf(plan.run.workloadOf(plan.run.cases[index])))
        programs.insert(requireProgram(measuredCommand(plan, job, step), owner));
    if (isFixed(workload.check))
      requireProgram(checkCommand(plan, job), owner);
    if (!workload.generate.empty())
      requireProgram(generateCommand(plan, index, 0), owner);
  }
  for (const auto& [name, value] : own.vars)
    if (!value.isList)
      if (const auto program = findProgram(Invocation{value.items, plan.suite.folder, own.env}))
        programs.insert(*program);
  return programs;
}

/// The files that inputs come from: the inputs themselves, and any that a generator's command
/// names.
std::set<fs::path> inputSourcesOf(const Plan& plan) {
  std::set<fs::path> sources;
  for (std::uint32_t index = 0; index < plan.run.cases.size(); ++index) {
    if (plan.files[index])
      sources.insert(plan.files[index]->path);
    for (const std::string& word : generateCommand(plan, index, 0).argv)
      if (std::error_code ignored; fs::is_regular_file(plan.suite.folder / word, ignored))
        sources.insert(plan.suite.folder / word);
  }
  return sources;
}

} // namespace

Plan makePlan(suite::Suite suite, const Selection& selection) {
  selectSubjects(suite, selection.subjects);
  selectCases(suite, selection.only);
  Plan plan{.suite = std::move(suite)};
  for (const suite::Subject& subject : plan.suite.subjects)
    plan.run.subjects.push_back({.name = subject.name});
  for (std::uint32_t index = 0; index < plan.suite.workloads.size(); ++index) {
    plan.run.workloads.push_back(describe(plan.suite.workloads[index]));
    addCases(plan, index);
  }
  plan.run.header = {.suite = plan.suite.name,
                     .suitePath = plan.suite.path,
                     .suiteText = plan.suite.text,
                     .version = IRFARM_VERSION,
                     .fingerprint = fingerprintOf(plan)};
  return plan;
}

void recordBinaries(Plan& plan) {
  std::map<fs::path, std::uint64_t> hashes;
  std::string all = std::to_string(plan.run.header.fingerprint);
  for (std::uint32_t subject = 0; subject < plan.run.subjects.size(); ++subject)
    for (const fs::path& program : programsOf(plan, subject)) {
      const auto [place, isNew] = hashes.try_emplace(program);
      if (isNew)
        place->second = hashFile(program);
      plan.run.binaries.push_back({subject, program.lexically_normal(), place->second});
      all += fmt::format(" {}:{}", subject, place->second);
    }
  for (const fs::path& source : inputSourcesOf(plan))
    all += fmt::format(" {}", hashFile(source));
  plan.run.header.fingerprint = hashBytes(all);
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
