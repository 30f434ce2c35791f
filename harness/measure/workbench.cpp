#include "harness/measure/workbench.h"

#include "harness/support/secrets.h"
#include "harness/support/text.h"

namespace irfarm::measure {
namespace {

constexpr std::size_t errorTailBytes = 4096;
constexpr std::uintmax_t fullBelowBytes = 1 << 20;

} // namespace

Workbench::Lane::Lane(const fs::path& launcherProgram, const fs::path& scratch, const char* name)
    : launcher(launcherProgram, scratch), folder(scratch / name) {
  fs::create_directory(folder);
}

void Workbench::Lane::clear() const {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error))
    removeTree(entry.path());
  if (error)
    fs::create_directories(folder);
}

std::uintmax_t Workbench::Lane::bytes() const {
  std::uintmax_t total = 0;
  std::error_code ignored;
  for (const auto& entry : fs::recursive_directory_iterator(folder, ignored))
    total += entry.is_regular_file(ignored) ? entry.file_size(ignored) : 0;
  return total;
}

Workbench::Workbench(const fs::path& launcherProgram, int cancelFd)
    : lanes{{{launcherProgram, scratch(), "a"}, {launcherProgram, scratch(), "b"}}},
      cancelFd(cancelFd) {}

launcher::Launch Workbench::prepare(const plan::Invocation& invocation, const Task& task,
                                    const suite::Measure& limits) const {
  Environment additions = invocation.env;
  additions["PWD"] = invocation.folder;
  if (!task.gpus.empty()) {
    additions["CUDA_VISIBLE_DEVICES"] = listOf(task.gpus, &Gpu::name);
    // In a subject's own order, the same numbers could name GPUs that another sample holds.
    const auto order = environment.find("CUDA_DEVICE_ORDER");
    additions["CUDA_DEVICE_ORDER"] = order == environment.end() ? "FASTEST_FIRST" : order->second;
  }
  const std::string name = invocation.argv.empty() ? "" : invocation.argv.front();
  return {.program = plan::findProgram(invocation).value_or(name),
          .arguments = invocation.argv,
          .environment = listEnvironment(environment, std::move(additions)),
          .folder = invocation.folder,
          .cores = task.cores,
          .limits = {limits.timeoutSeconds, limits.memoryLimitBytes}};
}

std::optional<Setback> Workbench::runUntimed(Lane& lane, const launcher::Launch& launch) const {
  lane.launcher.start(launch);
  return setbackOf(wait(lane), launch, lane);
}

bool Workbench::isFull() const { return fs::space(scratch()).available < fullBelowBytes; }

std::optional<Setback> setbackOf(const launcher::Outcome& outcome, const launcher::Launch& launch,
                                 const Workbench::Lane& lane) {
  if (outcome.succeeded())
    return std::nullopt;
  record::Status status = record::Status::Failed;
  if (outcome.ending == launcher::Ending::Timeout)
    status = record::Status::Timeout;
  else if (outcome.ending == launcher::Ending::OutOfMemory)
    status = record::Status::OutOfMemory;
  return Setback{status, {describe(outcome, launch.limits), errorTail(lane)}};
}

std::string errorTail(const Workbench::Lane& lane) {
  // More is masked than is kept, or the cut could leave half a secret.
  return endOf(secrets::maskedLog(lane.launcher.errorText(2 * errorTailBytes)), errorTailBytes);
}

} // namespace irfarm::measure
