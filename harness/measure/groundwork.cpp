#include "harness/measure/groundwork.h"

#include "harness/measure/readings.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::measure {
namespace {

/// Each can take hundreds of MB of scratch.
constexpr std::size_t headersKept = 8;

} // namespace

std::optional<Setback> Groundwork::precompile(plan::Job& job, Workbench::Lane& lane,
                                              const Task& task) {
  const std::optional<suite::InputFile>& file = plan.files[job.caseIndex];
  const suite::Workload& workload = plan.workloadOf(job.caseIndex);
  if (!file || file->precompiledHeader.empty() || !suite::mentions(workload.command, "args"))
    return std::nullopt;
  const std::string key = shellJoin(
      std::vector<std::string>{workload.name, std::to_string(job.subject), file->precompiledHeader,
                               file->folder, file->path.extension(), shellJoin(file->args)});
  const auto found = std::ranges::find(headers, key, &Header::key);
  const bool isMade = found != headers.end();
  if (isMade)
    headers.splice(headers.begin(), headers, found);
  else
    headers.emplace_front(key, bench.scratch());
  if (headers.size() > headersKept)
    headers.pop_back();
  job.header = headers.front().folder.path() / file->precompiledHeader.filename();
  if (isMade)
    return std::nullopt;

  // Included from another file, the project's own precompiled version is passed over.
  writeFile(job.header, fmt::format("#include \"{}\"\n", file->precompiledHeader.string()));
  std::optional<Setback> setback = bench.runUntimed(
      lane, bench.prepare(plan::precompileCommand(plan, job), task, workload.measure));
  lane.clear();
  if (setback) {
    setback->failure.message.insert(
        0, fmt::format("did not precompile {}: it ", file->precompiledHeader.filename().string()));
    headers.pop_front();
  }
  return setback;
}

std::optional<Setback> Groundwork::assemble(const plan::Job& job, Workbench::Lane& lane,
                                            const Task& task) {
  const std::array key{job.caseIndex, job.shard, job.subject};
  if (task.track.step != record::Step::Compile || counters.contains(key))
    return std::nullopt;
  const std::optional<plan::Invocation> command = plan::assemblerCommand(plan, job);
  if (!command)
    return std::nullopt;
  const suite::Workload& workload = plan.workloadOf(job.caseIndex);
  record::Sample sample;
  std::optional<Setback> setback =
      bench.runUntimed(lane, bench.prepare(*command, task, workload.measure));
  if (!setback)
    setback = readPhases(workload, job, lane, sample);
  lane.clear();
  std::erase_if(sample.readings, [](const record::Reading& reading) {
    return reading.series->precision != record::Precision::Exact;
  });
  if (!setback)
    counters[key] = std::move(sample.readings);
  return setback;
}

void Groundwork::addCounters(record::Sample& sample) const {
  const auto found = counters.find({sample.caseIndex, sample.shard, sample.subject});
  if (sample.step == record::Step::Compile && found != counters.end())
    for (const record::Reading& reading : found->second)
      if (std::ranges::count(sample.readings, reading.series, &record::Reading::series) == 0)
        sample.readings.push_back(reading);
}

} // namespace irfarm::measure
