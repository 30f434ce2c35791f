#include "harness/define/plan/programs.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/hash.h"
#include "harness/define/plan/commands.h"

#include <algorithm>
#include <chrono>
#include <fmt/format.h>
#include <set>

namespace irfarm::plan {
namespace {

class MissingProgram : public InputError {
public:
  MissingProgram(std::string name, const std::string& message)
      : InputError(message), name(std::move(name)) {}

  std::string name;
};

fs::path requireProgram(const Invocation& invocation, const std::string& owner) {
  if (const auto program = findProgram(invocation))
    return *program;
  const std::string name = invocation.argv.empty() ? "" : invocation.argv.front();
  throw MissingProgram(name, fmt::format("{}: cannot start '{}': {}", owner, name,
                                         name.find('/') == std::string::npos
                                             ? "it is not on PATH"
                                             : "it is not an executable file"));
}

enum class Missing { Throws, IsPassedOver };

/// Each step's program, and any other that a variable names: the first may be a wrapper.
std::set<fs::path> programsOf(const Experiment& experiment, std::uint32_t subject,
                              Missing missing = Missing::Throws) {
  const SubjectSettings& own = experiment.subjects[subject];
  std::set<fs::path> programs;
  for (std::uint32_t index = 0; index < experiment.run.cases.size(); ++index) {
    if (experiment.run.cases[index].startup)
      continue;
    SampleSetup setup{.caseIndex = index, .subject = subject, .input = "input", .folder = "."};
    const suite::Procedure& workload = experiment.procedureOf(index);
    const model::Workload& described = experiment.run.workloadOf(experiment.run.cases[index]);
    const std::string owner =
        fmt::format("{}: workload '{}', subject '{}'", experiment.run.header.suitePath,
                    described.name, experiment.run.subjects[subject].name);
    // A command may start its own input or output, which does not exist yet.
    const auto isFixed = [](const suite::Command& command) {
      return !command.empty() && !suite::mentions({command.front()}, "input") &&
             !suite::mentions({command.front()}, "output") &&
             !suite::mentions({command.front()}, "workdir");
    };
    for (const model::Step step : model::stepsOf(described)) {
      setup.step = step;
      if (const Invocation command = measuredCommand(experiment, setup);
          isFixed(commandsOf(experiment, setup).measured) &&
          (missing == Missing::Throws || findProgram(command)))
        programs.insert(requireProgram(command, owner));
    }
    if (missing == Missing::IsPassedOver)
      continue;
    if (isFixed(workload.prepare))
      requireProgram(invoke(experiment, setup, workload.prepare), owner);
    if (isFixed(workload.check))
      requireProgram(invoke(experiment, setup, workload.check), owner);
    if (!workload.generate.empty())
      requireProgram(generateCommand(experiment, index, 0), owner);
  }
  for (const auto& [name, value] : own.vars)
    if (!value.isList)
      if (const auto program = findProgram(Invocation{value.items, experiment.folder, own.env}))
        programs.insert(*program);
  return programs;
}

/// The files that inputs come from: the inputs themselves, and any that a generator's command
/// names.
std::set<fs::path> inputSourcesOf(const Experiment& experiment) {
  std::set<fs::path> sources;
  for (std::uint32_t index = 0; index < experiment.run.cases.size(); ++index) {
    if (const std::optional<suite::InputFile>& file = experiment.files[index]) {
      sources.insert(file->path);
      for (const fs::path& array : file->call.files(experiment.procedureOf(index).replicas))
        sources.insert(array);
    }
    for (const std::string& word : generateCommand(experiment, index, 0).argv)
      if (std::error_code ignored; fs::is_regular_file(experiment.folder / word, ignored))
        sources.insert(experiment.folder / word);
  }
  return sources;
}

/// Whether it is part of a revision's build, which its key stands for, and may have been evicted.
bool isBuilt(const model::Run& run, const model::Binary& binary) {
  const std::string& key = run.subjects[binary.subject].buildKey;
  return !key.empty() && binary.path.find('/' + key) != std::string::npos;
}

} // namespace

void recordBinaries(Experiment& experiment) {
  std::map<fs::path, std::uint64_t> hashes;
  std::string all = std::to_string(experiment.run.header.fingerprint);
  for (std::uint32_t subject = 0; subject < experiment.subjects.size(); ++subject)
    for (const fs::path& program : programsOf(experiment, subject)) {
      const auto [place, isNew] = hashes.try_emplace(program);
      if (isNew)
        place->second = hashFile(program);
      experiment.run.binaries.push_back({subject, program.lexically_normal(), place->second});
      all += fmt::format(" {}:{}", subject, place->second);
    }
  for (const fs::path& source : inputSourcesOf(experiment))
    all += fmt::format(" {}", hashFile(source));
  experiment.run.header.fingerprint = hashBytes(all);
}

bool hasSameFiles(const model::Run& run) {
  std::map<std::string, bool> same;
  return std::ranges::all_of(run.binaries, [&](const model::Binary& binary) {
    if (binary.role == model::Role::Named || isBuilt(run, binary))
      return true;
    const auto [place, isNew] = same.try_emplace(binary.path);
    if (isNew)
      place->second = tryHashFile(binary.path) == binary.hash;
    return place->second;
  });
}

bool wouldMeasureTheSame(const model::Run& run, const Experiment& experiment) {
  // If the run's files were not watched, a script that it used may have changed unseen.
  if (std::ranges::none_of(run.samples, &model::Sample::wasWatched))
    return false;
  // A stored failure may have been chance, so it is measured again.
  if (std::ranges::any_of(run.samples, &model::Sample::isFatal))
    return false;
  // A name may lead to another file than it did, as when PATH has changed.
  for (std::uint32_t subject = 0; subject < experiment.subjects.size(); ++subject)
    for (const fs::path& program : programsOf(experiment, subject, Missing::IsPassedOver)) {
      const std::optional<std::uint64_t> hash = tryHashFile(program);
      if (std::ranges::none_of(run.binaries,
                               [&](const model::Binary& binary) { return binary.hash == hash; }))
        return false;
    }
  return hasSameFiles(run);
}

double inputsWritten(const Experiment& experiment) {
  std::chrono::duration<double> latest{};
  for (const fs::path& source : inputSourcesOf(experiment))
    latest = std::max<std::chrono::duration<double>>(
        latest, std::chrono::file_clock::to_sys(fs::last_write_time(source)).time_since_epoch());
  return latest.count();
}

std::optional<std::string> findUninstalled(const Experiment& experiment) {
  for (std::uint32_t subject = 0; subject < experiment.subjects.size(); ++subject)
    try {
      programsOf(experiment, subject);
    } catch (const MissingProgram& error) {
      const std::string prefix = experiment.subjects[subject].prefix;
      if (error.name.starts_with(prefix))
        return "{prefix}" + error.name.substr(prefix.size());
    }
  return std::nullopt;
}

} // namespace irfarm::plan
