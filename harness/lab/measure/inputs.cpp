#include "harness/lab/measure/inputs.h"

#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>

namespace irfarm::measure {

fs::path Input::artifact(std::uint32_t subject) const {
  return folder.path() / fmt::format("artifact-{:04}", subject);
}

fs::path Input::workdir(std::uint32_t subject) const {
  return folder.path() / fmt::format("work-{:04}", subject);
}

Input& Inputs::get(const Task& task) {
  const auto found = std::ranges::find_if(recent, [&](const Input& each) {
    return each.caseIndex == task.track.caseIndex && each.shard == task.shard;
  });
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
  } else {
    if (recent.size() == 2)
      recent.pop_back();
    make(recent.emplace_front(task.track.caseIndex, task.shard, workspace.scratch()), task);
  }
  return recent.front();
}
void Inputs::make(Input& input, const Task& task) {
  const suite::Procedure& workload = experiment.procedureOf(input.caseIndex);
  const std::optional<suite::InputFile>& file = experiment.files[input.caseIndex];
  input.path = file ? file->path : input.folder.path() / ("input" + workload.suffix);
  if (!workload.generator.empty()) {
    generate::emit(plan::shardSpecOf(experiment, input.caseIndex, input.shard),
                   openFile(input.path, O_WRONLY | O_CREAT | O_TRUNC).get(),
                   [&] { workspace.throwIfCancelled(); });
  } else if (!file) {
    // A limit meant for the subject may be too tight for a script.
    suite::Measure limits;
    limits.timeoutSeconds = std::max(limits.timeoutSeconds, workload.measure.timeoutSeconds);
    limits.memoryLimitBytes = std::max(limits.memoryLimitBytes, workload.measure.memoryLimitBytes);
    launcher::Launch launch = workspace.prepare(
        plan::generateCommand(experiment, input.caseIndex, input.shard), task, limits);
    launch.outputFile = input.path;
    if (auto problem = workspace.runUntimed(workspace.runner(0), launch)) {
      problem->failure.message.insert(0, "the generator ");
      input.problem = {model::Status::NoInput, problem->failure};
      return;
    }
  }
  try {
    input.hash = hashFile(input.path);
    if (file)
      for (const fs::path& array :
           suite::Call{.inputs = file->call.inputs}.files(workload.replicas))
        input.hash = hashBytes(fmt::format("{} {}", input.hash, hashFile(array)));
  } catch (const std::system_error& error) {
    if (isShortage(error.code()))
      throw;
    input.problem = {model::Status::NoInput, {error.what()}};
  }
}

} // namespace irfarm::measure
