#include "harness/plan/programs.h"

#include "harness/plan/commands.h"
#include "harness/support/error.h"
#include "harness/support/files.h"
#include "harness/support/hash.h"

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
std::set<fs::path> programsOf(const Plan& plan, std::uint32_t subject,
                              Missing missing = Missing::Throws) {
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
             !suite::mentions({command.front()}, "output") &&
             !suite::mentions({command.front()}, "workdir");
    };
    if (workload.command.empty() || isFixed(workload.command))
      for (const record::Step step : record::stepsOf(plan.run.workloadOf(plan.run.cases[index])))
        if (const Invocation command = measuredCommand(plan, job, step);
            missing == Missing::Throws || findProgram(command))
          programs.insert(requireProgram(command, owner));
    if (missing == Missing::IsPassedOver)
      continue;
    if (isFixed(workload.prepare))
      requireProgram(prepareCommand(plan, job), owner);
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

/// Whether it is part of a revision's build, which its key stands for, and may have been evicted.
bool isBuilt(const record::Run& run, const record::Binary& binary) {
  const std::string& key = run.subjects[binary.subject].buildKey;
  return !key.empty() && binary.path.find('/' + key) != std::string::npos;
}

} // namespace

void recordBinaries(Plan& plan) {
  std::map<fs::path, std::uint64_t> hashes;
  std::string all = std::to_string(plan.run.header.fingerprint);
  for (std::uint32_t subject = 0; subject < plan.suite.subjects.size(); ++subject)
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

bool hasSameFiles(const record::Run& run) {
  std::map<std::string, bool> same;
  return std::ranges::all_of(run.binaries, [&](const record::Binary& binary) {
    if (binary.role == record::Role::Named || isBuilt(run, binary))
      return true;
    const auto [place, isNew] = same.try_emplace(binary.path);
    if (isNew)
      place->second = tryHashFile(binary.path) == binary.hash;
    return place->second;
  });
}

bool wouldMeasureTheSame(const record::Run& run, const Plan& plan) {
  // Without a watch, nothing is known of the scripts that the programs ran.
  if (std::ranges::all_of(run.samples, [](const record::Sample& sample) {
        return sample.writes == record::Writes::Unwatched;
      }))
    return false;
  // A failure may have been that day's.
  if (std::ranges::any_of(run.samples, [](const record::Sample& sample) {
        return sample.status != record::Status::Ok && !sample.isRetried;
      }))
    return false;
  // A name may lead to another file than it did, as when PATH has changed.
  for (std::uint32_t subject = 0; subject < plan.suite.subjects.size(); ++subject)
    for (const fs::path& program : programsOf(plan, subject, Missing::IsPassedOver)) {
      const std::optional<std::uint64_t> hash = tryHashFile(program);
      if (std::ranges::none_of(run.binaries,
                               [&](const record::Binary& binary) { return binary.hash == hash; }))
        return false;
    }
  return hasSameFiles(run);
}

double inputsWritten(const Plan& plan) {
  std::chrono::duration<double> latest{};
  for (const fs::path& source : inputSourcesOf(plan))
    latest = std::max<std::chrono::duration<double>>(
        latest, std::chrono::file_clock::to_sys(fs::last_write_time(source)).time_since_epoch());
  return latest.count();
}

std::optional<std::string> findUninstalled(const Plan& plan) {
  for (std::uint32_t subject = 0; subject < plan.suite.subjects.size(); ++subject)
    try {
      programsOf(plan, subject);
    } catch (const MissingProgram& error) {
      const std::string prefix = plan.suite.subjects[subject].prefix;
      if (error.name.starts_with(prefix))
        return "{prefix}" + error.name.substr(prefix.size());
    }
  return std::nullopt;
}

} // namespace irfarm::plan
