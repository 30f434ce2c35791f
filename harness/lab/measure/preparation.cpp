#include "harness/lab/measure/preparation.h"

#include "harness/base/support/text.h"
#include "harness/lab/measure/readings.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::measure {
namespace {

/// Each can take hundreds of MB of scratch.
constexpr std::size_t headersKept = 8;

} // namespace

std::optional<StepFailure> Preparation::precompile(plan::SampleSetup& setup,
                                                   Workspace::Runner& runner, const Task& task) {
  const std::optional<suite::InputFile>& file = experiment.files[setup.caseIndex];
  const suite::Procedure& workload = experiment.procedureOf(setup.caseIndex);
  if (!file || file->precompiledHeader.empty() ||
      !suite::mentions(plan::commandsOf(experiment, setup).measured, "args"))
    return std::nullopt;
  const std::string key = shellJoin(std::vector<std::string>{
      std::to_string(experiment.run.cases[setup.caseIndex].workload), std::to_string(setup.subject),
      file->precompiledHeader, file->folder, file->path.extension(), shellJoin(file->args)});
  const auto found = std::ranges::find(headers, key, &Header::key);
  const bool isMade = found != headers.end();
  if (isMade)
    headers.splice(headers.begin(), headers, found);
  else
    headers.emplace_front(key, workspace.scratch());
  if (headers.size() > headersKept)
    headers.pop_back();
  setup.header = headers.front().folder.path() / file->precompiledHeader.filename();
  if (isMade)
    return std::nullopt;

  // Included from another file, the project's own precompiled version is passed over.
  writeFile(setup.header, fmt::format("#include \"{}\"\n", file->precompiledHeader.string()));
  std::optional<StepFailure> problem =
      workspace.runUntimed(runner, workspace.prepare(plan::precompileCommand(experiment, setup),
                                                     task, workload.measure));
  runner.clear();
  if (problem) {
    problem->failure.message.insert(
        0, fmt::format("did not precompile {}: it ", file->precompiledHeader.filename().string()));
    headers.pop_front();
  }
  return problem;
}

std::optional<StepFailure> Preparation::findCounters(const plan::SampleSetup& setup,
                                                     Workspace::Runner& runner, const Task& task) {
  const std::array key{setup.caseIndex, setup.shard, setup.subject,
                       static_cast<std::uint32_t>(setup.step)};
  const suite::Command& command = plan::commandsOf(experiment, setup).addsCounters;
  if (command.empty() || counters.contains(key))
    return std::nullopt;
  const suite::Procedure& workload = experiment.procedureOf(setup.caseIndex);
  model::Sample sample;
  std::optional<StepFailure> problem = workspace.runUntimed(
      runner, workspace.prepare(plan::invoke(experiment, setup, command), task, workload.measure));
  if (!problem)
    problem = readPhases(workload, setup, runner, sample);
  runner.clear();
  std::erase_if(sample.readings, [](const model::Reading& reading) {
    return reading.series->precision != model::Precision::Exact;
  });
  if (!problem)
    counters[key] = std::move(sample.readings);
  return problem;
}

void Preparation::addCounters(model::Sample& sample) const {
  const auto found = counters.find(
      {sample.caseIndex, sample.shard, sample.subject, static_cast<std::uint32_t>(sample.step)});
  if (found != counters.end())
    for (const model::Reading& reading : found->second)
      if (std::ranges::count(sample.readings, reading.series, &model::Reading::series) == 0)
        sample.readings.push_back(reading);
}

} // namespace irfarm::measure
