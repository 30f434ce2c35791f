#include "harness/define/plan/bundled.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/define/generate/generate.h"

#include <fmt/format.h>

namespace irfarm::plan {
namespace {

using model::Step;
using suite::Command;
using suite::Target;

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

std::string compileTargetOf(const suite::WorkloadSpec& workload) {
  constexpr std::array targets{"cuda", "host", "cuda", "simt"};
  // The early phases are the same for every target, and an older subject may have only the host.
  const bool reachesCodegen =
      workload.stopAfter.empty() || workload.stopAfter == "codegen" || workload.stopAfter == "link";
  return workload.target == Target::Auto && !reachesCodegen
             ? "host"
             : targets[static_cast<std::size_t>(workload.target)];
}

/// The compute capabilities that are worth compiling for. A newer GPU runs the code of any.
constexpr std::array architectures{70U, 75U, 80U, 86U, 89U, 90U, 100U, 120U};

/// The newest that all the job's GPUs run, or nothing where the compiler's default must do.
std::string architectureFor(const std::optional<Hardware>& hardware) {
  if (!hardware || !hardware->hasCuda || hardware->oldestGpu < architectures.front())
    return "";
  return fmt::format("sm_{}",
                     *std::prev(std::ranges::upper_bound(architectures, hardware->oldestGpu)));
}

Hardware withoutOldGpus(Hardware hardware) {
  if (hardware.hasCuda && hardware.oldestGpu > 0 && hardware.oldestGpu < architectures.front()) {
    hardware.hasCuda = false;
    hardware.whyNoCuda = fmt::format(
        "a GPU is sm_{}, and the compiler needs sm_{}; CUDA_VISIBLE_DEVICES can hide it",
        hardware.oldestGpu, architectures.front());
  }
  return hardware;
}

/// ptxas is NVIDIA's cost and not the subject's, so samples leave it out.
Command compileCommand(const std::string& target, const suite::WorkloadSpec& workload,
                       const suite::SubjectSpec& subject, const std::string& threads,
                       const std::string& architecture = "", bool runsPtxas = false) {
  Command command{"{prefix}/bin/irfarm-compile",
                  "{input}",
                  "-o",
                  "{output}",
                  "--target",
                  target,
                  "--metrics",
                  "{metrics}",
                  "{args}"};
  if (!workload.stopAfter.empty())
    command = command + Command{"--stop-after", workload.stopAfter};
  command = command + workload.compileArgs + subject.compileArgs;
  const auto addUnlessSet = [&](const std::string& option, const std::string& value) {
    if (std::ranges::none_of(command,
                             [&](const std::string& word) { return word.starts_with(option); }))
      command = command + Command{option, value};
  };
  addUnlessSet("--threads", threads);
  if (target == "cuda" && !architecture.empty())
    addUnlessSet("--gpu-arch", architecture);
  if (target == "cuda" && !runsPtxas &&
      (workload.stopAfter.empty() || workload.stopAfter == "link"))
    addUnlessSet("--ptxas", "off");
  return command;
}

Command runOptions(const suite::WorkloadSpec& workload, const suite::SubjectSpec& subject) {
  const Command replicas =
      workload.replicas > 1 ? Command{"--replicas", std::to_string(workload.replicas)} : Command();
  return Command{"--metrics", "{metrics}"} + replicas + workload.runArgs + subject.runArgs;
}

/// Whether the workload asks for a run, whatever its files say.
bool requiresRun(const suite::WorkloadSpec& workload) {
  return workload.files.empty() || workload.replicas > 1 || workload.gpus > 0 ||
         workload.measure.metric == metrics::device;
}

bool hasRunStep(const suite::WorkloadSpec& workload, const std::optional<Hardware>& hardware) {
  if (!workload.stopAfter.empty())
    return false;
  if (workload.files.empty())
    return !workload.generator.empty() && generate::family(workload.generator).runnable;
  return workload.target != Target::Cuda || !hardware || hardware->hasCuda ||
         requiresRun(workload) ||
         std::ranges::any_of(workload.files,
                             [](const suite::InputFile& file) { return file.call.isGiven(); });
}

/// `target = "auto"` runs on a GPU if there is one, and else on the host.
void chooseRunTarget(Experiment& experiment, const suite::WorkloadSpec& spec,
                     const Hardware& hardware) {
  model::Workload& workload = experiment.run.workloads.back();
  if (spec.target == Target::Cuda && !hardware.hasCuda)
    throw InputError(
        fmt::format(R"(workload '{}' has target = "cuda", but no rank has a GPU. On {}, {}. )"
                    R"(target = "auto" would compile to PTX and run on the host)",
                    workload.name, hardware.host, hardware.whyNoCuda));
  if (hardware.hasCuda && workload.pairing != model::Pairing::Duet) {
    workload.gpus = std::max(workload.gpus, spec.replicas);
    return;
  }
  workload.runTarget = "host";
  workload.gpus = 0;
  experiment.notes.push_back(
      fmt::format("{}: compiling to PTX, but running on the host: {}", workload.name,
                  hardware.hasCuda ? "a duet cannot share a GPU" : hardware.whyNoCuda));
}

} // namespace

void addBundledSteps(Experiment& experiment, const suite::WorkloadSpec& workload,
                     std::span<const suite::SubjectSpec> subjects,
                     const std::optional<Hardware>& found) {
  const std::optional<Hardware> hardware = found ? std::optional(withoutOldGpus(*found)) : found;
  const std::string architecture = architectureFor(hardware);
  const std::string runtime = "{prefix}/bin/irfarm-run";
  const std::string target = compileTargetOf(workload);
  model::Workload& described = experiment.run.workloads.back();
  described.hasCompileStep = true;
  described.hasRunStep = hasRunStep(workload, hardware);
  described.compileTarget = target;
  described.command =
      shellJoin(compileCommand(target, workload, {}, std::to_string(described.cores)));
  described.gpus =
      described.hasRunStep
          ? std::max(workload.gpus, workload.target == Target::Cuda ? workload.replicas : 0)
          : 0;
  if (described.hasRunStep) {
    described.runTarget = target;
    // A file's history goes on from runs that only compiled it.
    if (workload.files.empty() || workload.replicas > 1 || !workload.runArgs.empty())
      described.command += "; " + shellJoin(Command{runtime} + runOptions(workload, {}));
  }
  if (described.runTarget == "cuda" && hardware)
    chooseRunTarget(experiment, workload, *hardware);
  experiment.needsCuda |= described.runTarget == "cuda";

  const auto index = static_cast<std::uint32_t>(experiment.run.workloads.size() - 1);
  for (std::uint32_t subject = 0; subject < subjects.size(); ++subject) {
    const Command compile =
        compileCommand(target, workload, subjects[subject], "{.cores}", architecture);
    const Command withPtxas =
        compileCommand(target, workload, subjects[subject], "{.cores}", architecture, true);
    experiment.commands[{index, Step::Compile, subject}] = {
        .measured = compile,
        .requiresOutput = false,
        .outputIsArtifact = described.runTarget == target,
        .addsCounters = withPtxas == compile ? Command() : withPtxas};
    if (described.hasRunStep)
      experiment.commands[{index, Step::Run, subject}] = {
          .measured = Command{runtime, "{.artifact}", "--function", "{.function}"} +
                      runOptions(workload, subjects[subject]),
          .requiresOutput = false,
          .makesArtifact = compileCommand(described.runTarget, workload, subjects[subject],
                                          "{.cores}", architecture),
          .forEachArgument = {"--input", "@{.file}"},
          .forEachResult = {"--output", "@{.file}"},
          .listsFunctions = {runtime, "{.artifact}", "--signatures"},
          .isRequired = requiresRun(workload),
          .listsKernels = "--kernels"};
  }
}

} // namespace irfarm::plan
