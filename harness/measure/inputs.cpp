#include "harness/measure/inputs.h"

#include "harness/support/error.h"
#include "harness/support/hash.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>

namespace irfarm::measure {

fs::path Input::module(std::uint32_t subject) const {
  return folder.path() / fmt::format("module-{:04}.irm", subject);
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
    make(recent.emplace_front(task.track.caseIndex, task.shard, bench.scratch()), task);
  }
  Input& input = recent.front();
  if (task.track.step == record::Step::Run && !input.reference)
    input.reference = generate::writeReference(
        plan::generateRequest(plan, input.caseIndex, input.shard), input.folder.path());
  return input;
}

void Inputs::make(Input& input, const Task& task) {
  const suite::Workload& workload = plan.workloadOf(input.caseIndex);
  const std::optional<suite::InputFile>& file = plan.files[input.caseIndex];
  input.path = file ? file->path : input.folder.path() / ("input" + workload.suffix);
  if (!workload.generator.empty()) {
    generate::emit(plan::generateRequest(plan, input.caseIndex, input.shard),
                   openFile(input.path, O_WRONLY | O_CREAT | O_TRUNC).get(),
                   [&] { bench.throwIfCancelled(); });
  } else if (!file) {
    // A limit meant for the subject may be too tight for a script.
    suite::Measure limits;
    limits.timeoutSeconds = std::max(limits.timeoutSeconds, workload.measure.timeoutSeconds);
    limits.memoryLimitBytes = std::max(limits.memoryLimitBytes, workload.measure.memoryLimitBytes);
    launcher::Launch launch =
        bench.prepare(plan::generateCommand(plan, input.caseIndex, input.shard), task, limits);
    launch.outputFile = input.path;
    if (auto setback = bench.runUntimed(bench.lane(0), launch)) {
      setback->failure.message.insert(0, "the generator ");
      input.setback = {record::Status::NoInput, setback->failure};
      return;
    }
  }
  try {
    input.hash = hashFile(input.path);
  } catch (const std::system_error& error) {
    if (isShortage(error.code()))
      throw;
    input.setback = {record::Status::NoInput, {error.what()}};
  }
}

} // namespace irfarm::measure
