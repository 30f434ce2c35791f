#include "harness/lab/measure/profiling.h"

#include "harness/base/support/binary.h"
#include "harness/base/support/json_input.h"
#include "harness/base/support/text.h"
#include "harness/model/binary.h"

#include <fmt/format.h>

namespace irfarm::measure {
namespace {

fs::path installedProfiler() { return ownExecutable().replace_filename("irfarm-profiler"); }

fs::path recordingsOf(const Task& task, const Input& input, std::uint32_t subject) {
  return input.folder.path() / fmt::format("stacks-{}-{:04}", task.id, subject);
}

model::Profiles readKernels(const Task& task, const fs::path& recordings) {
  constexpr double tickSeconds = 0.5e-6; // Of CUDA's events.
  model::Profiles profiles{.stacks = {{}}};
  for (std::uint32_t round = 0; round < task.rounds; ++round) {
    const std::string text = readFile(recordings / std::to_string(round));
    const JsonDocument document(text);
    for (const JsonValue& kernel : document.root().items()) {
      const auto whole = [&](const char* key) {
        return static_cast<std::uint32_t>(kernel[key].number().value_or(0));
      };
      const double seconds = kernel["seconds"].duration().value_or(0);
      // Adding this to other profiles merges equal names.
      profiles.stacks.push_back({0, static_cast<std::uint32_t>(profiles.functions.size())});
      profiles.functions.push_back({kernel["name"].name()});
      profiles.counts.push_back({.round = round,
                                 .stack = static_cast<std::uint32_t>(profiles.functions.size()),
                                 .samples = static_cast<std::uint32_t>(
                                     std::clamp(seconds / tickSeconds, 1.0, 1.0 * UINT32_MAX)),
                                 .seconds = seconds,
                                 .isKernel = true,
                                 .registers = whole("registers"),
                                 .localBytes = whole("local_bytes")});
    }
  }
  return profiles;
}

} // namespace

model::Profiles readStacks(Workspace& workspace, const Task& task, const fs::path& recordings) {
  Workspace::Runner& runner = workspace.runner(0);
  launcher::Launch launch =
      workspace.prepare({{installedProfiler(), "name", recordings}, "/"}, task, {});
  launch.outputFile = runner.folder / "profiles";
  if (const std::optional<StepFailure> problem = workspace.runUntimed(runner, launch))
    throw std::runtime_error("naming its functions " + problem->failure.message);
  auto profiles = fromBytes<model::Profiles>(readFile(launch.outputFile));
  runner.clear();
  return profiles;
}

launcher::Launch listingKernels(launcher::Launch launch, const std::string& option,
                                const Task& task, const Input& input, std::uint32_t subject) {
  const fs::path folder = recordingsOf(task, input, subject);
  fs::create_directory(folder);
  const auto earlier = std::distance(fs::directory_iterator(folder), {});
  launch.arguments.insert(launch.arguments.end(), {option, folder / std::to_string(earlier)});
  return launch;
}

launcher::Launch profiled(launcher::Launch launch, const Task& task, const Input& input,
                          std::uint32_t subject) {
  return profiled(std::move(launch), recordingsOf(task, input, subject), task.profileHertz);
}

launcher::Launch profiled(launcher::Launch launch, const fs::path& recordings, double hertz) {
  constexpr std::uint64_t ownBytes = 1 << 30;
  launch.arguments.insert(launch.arguments.begin(), {installedProfiler(), "record", recordings,
                                                     std::to_string(hertz), launch.program});
  launch.program = installedProfiler();
  launch.limits.seconds = (2 * launch.limits.seconds) + 1;
  launch.limits.residentBytes += ownBytes;
  return launch;
}

model::Profiles collectProfiles(Workspace& workspace, const Task& task, const Input& input,
                                std::uint32_t subject) {
  const fs::path recordings = recordingsOf(task, input, subject);
  model::Profiles profiles =
      task.timesKernels ? readKernels(task, recordings) : readStacks(workspace, task, recordings);
  fs::remove_all(recordings);
  for (model::StackCount& count : profiles.counts) {
    count.caseIndex = task.track.caseIndex;
    count.step = task.track.step;
    count.head = task.track.head;
    count.subject = subject;
    count.round += task.firstRound;
  }
  return profiles;
}

} // namespace irfarm::measure
