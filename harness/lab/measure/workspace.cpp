#include "harness/lab/measure/workspace.h"

#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"

namespace irfarm::measure {
namespace {

constexpr std::size_t errorTailBytes = 4096;
constexpr std::uintmax_t fullBelowBytes = 1 << 20;

} // namespace

Workspace::Runner::Runner(const fs::path& launcherProgram, const fs::path& scratch,
                          const char* name)
    : launcher(launcherProgram, scratch), folder(scratch / name) {
  fs::create_directory(folder);
}

void Workspace::Runner::clear() const {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error))
    removeTree(entry.path());
  if (error)
    fs::create_directories(folder);
}

std::uintmax_t Workspace::Runner::bytes() const {
  std::uintmax_t total = 0;
  std::error_code ignored;
  for (const auto& entry : fs::recursive_directory_iterator(folder, ignored))
    total += entry.is_regular_file(ignored) ? entry.file_size(ignored) : 0;
  return total;
}

Workspace::Workspace(const fs::path& launcherProgram, int cancelFd)
    : runners{{{launcherProgram, scratch(), "a"}, {launcherProgram, scratch(), "b"}}},
      cancelFd(cancelFd) {}

launcher::Launch Workspace::prepare(const plan::Invocation& invocation, const Task& task,
                                    const suite::Measure& limits) const {
  Environment additions = invocation.env;
  additions["PWD"] = invocation.folder;
  if (!task.gpus.empty()) {
    additions["CUDA_VISIBLE_DEVICES"] = listOf(task.gpus, &Gpu::name);
    // The driver's cache is in the home folder, where ranks would wait for each other's locks.
    additions.try_emplace("CUDA_CACHE_PATH", scratch() / "cuda-cache");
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

std::optional<StepFailure> Workspace::runUntimed(Runner& runner,
                                                 const launcher::Launch& launch) const {
  runner.launcher.start(launch);
  return failureOf(wait(runner), launch, runner);
}

bool Workspace::isFull() const { return fs::space(scratch()).available < fullBelowBytes; }

std::optional<StepFailure> failureOf(const launcher::Outcome& outcome,
                                     const launcher::Launch& launch,
                                     const Workspace::Runner& runner) {
  if (outcome.succeeded())
    return std::nullopt;
  model::Status status = model::Status::Failed;
  if (outcome.ending == launcher::Ending::Timeout)
    status = model::Status::Timeout;
  else if (outcome.ending == launcher::Ending::OutOfMemory)
    status = model::Status::OutOfMemory;
  return StepFailure{status, {describe(outcome, launch.limits), errorTail(runner)}};
}

std::string errorTail(const Workspace::Runner& runner) {
  // More is masked than is kept, or the cut could leave half a secret.
  return endOf(secrets::maskedLog(runner.launcher.errorText(2 * errorTailBytes)), errorTailBytes);
}

} // namespace irfarm::measure
