#include "harness/base/stats/estimate.h"
#include "harness/base/support/text.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/lab/farm/world.h"
#include "harness/lab/launcher/counters.h"
#include "harness/lab/measure/gpus.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::commands {
namespace {

constexpr int noisePairs = 10;

/// The standard deviation of one pair's log ratio, with the same work on both sides.
double pairSpread(measure::Workspace& workspace, std::uint32_t core, model::Mode mode) {
  const launcher::Launch launch = workspace.prepare(
      {{ownExecutable(), "generate", "chains", "--size", "1500000"}, "/"}, {.cores = {core}}, {});
  std::vector<double> logRatios;
  for (int pair = 0; pair < noisePairs; ++pair) {
    std::vector<launcher::Outcome> outcomes;
    workspace.runner(0).launcher.start(launch);
    if (mode == model::Mode::Interleaved)
      outcomes.push_back(workspace.wait(workspace.runner(0)));
    workspace.runner(1).launcher.start(launch);
    while (outcomes.size() < 2)
      outcomes.push_back(workspace.wait(workspace.runner(outcomes.size())));
    for (const launcher::Outcome& outcome : outcomes)
      if (!outcome.succeeded())
        throw std::runtime_error("the noise probe " + describe(outcome, launch.limits));
    logRatios.push_back(
        std::log(outcomes[1].totals[metrics::cpu] / outcomes[0].totals[metrics::cpu]));
  }
  return stats::trimmedMean(logRatios).error * std::sqrt(noisePairs);
}

std::string countersOf(const measure::NodeShare& node) {
  const std::optional<std::string> why = launcher::whyNoCounters();
  if (!why)
    return "instructions and cycles, through perf_event_open";
  return fmt::format("unavailable: {}\n          metric = \"instructions\" {}", *why,
                     node.instruments.contains("cachegrind") ? "falls back on cachegrind"
                                                             : "needs valgrind to be installed");
}

std::string bundledTools() {
  for (const char* name : {"irfarm-compile", "irfarm-run"})
    if (!findProgram(ownExecutable().replace_filename(name)))
      return fmt::format("no {} beside irfarm, so each workload needs its own command", name);
  return "irfarm-compile and irfarm-run in " + ownExecutable().parent_path().string();
}

} // namespace

int doctor() {
  const auto line = [](std::string_view label, const std::string& text) {
    emit(fmt::format("{:<10}{}\n", label, text));
  };
  measure::Workspace workspace(launcher::installedLauncher(), -1);
  measure::NodeShare node = measure::surveyNode();
  measure::surveyGpus(workspace, node);
  const model::Machine& machine = node.machine;
  line("machine", fmt::format("{}, {}, Linux {}, key {:016x}", machine.host, machine.cpu,
                              machine.kernel, machine.key));
  line("cores", fmt::format("{} with {}; this process may use {}", countOf(machine.cores, "core"),
                            countOf(machine.threads, "thread"), node.cores.size()));
  line("memory", fmt::format("{} available of {}", formatBytes(node.memoryBytes),
                             formatBytes(static_cast<double>(machine.memoryBytes))));
  line("counters", countersOf(node));
  line("GPUs", machine.gpu.empty()
                   ? "none: " + node.whyNoCuda
                   : fmt::format("{}: {}, driver {}", listOf(node.gpus, &measure::Gpu::name),
                                 machine.gpu, machine.gpuDriver));
  line("MPI", fmt::format("{}; {}", farm::World::library(),
                          farm::World::mpirun().value_or("no mpirun, so -n will not work")));
  line("bundled", bundledTools());
  line("scratch",
       fmt::format("{} free in {} (set by TMPDIR)",
                   formatBytes(static_cast<double>(fs::space(workspace.scratch()).available)),
                   workspace.scratch().parent_path().string()));
  const double duet = pairSpread(workspace, node.cores.front(), model::Mode::Duet);
  const double interleaved = pairSpread(workspace, node.cores.front(), model::Mode::Interleaved);
  line("noise", fmt::format("one pair's CPU times differ by {:.1f}% in a duet and {:.1f}% "
                            "interleaved ({} pairs each)",
                            100 * duet, 100 * interleaved, noisePairs));
  return Fine;
}

} // namespace irfarm::commands
