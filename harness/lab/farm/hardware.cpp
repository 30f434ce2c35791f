#include "harness/lab/farm/hardware.h"

#include "harness/base/support/error.h"
#include "harness/lab/measure/instrument.h"

#include <fmt/format.h>

namespace irfarm::farm {

plan::Hardware hardwareOf(const std::vector<measure::NodeShare>& ranks) {
  const auto hasCuda = [](const measure::NodeShare& rank) {
    return !rank.machine.gpu.empty() && !rank.cores.empty();
  };
  plan::Hardware hardware{false, ranks[0].machine.host, ranks[0].whyNoCuda};
  for (const measure::NodeShare& rank : ranks)
    if (hasCuda(rank) && (!hardware.hasCuda || rank.oldestGpu < hardware.oldestGpu))
      hardware = {true, rank.machine.host, "", rank.oldestGpu};
  return hardware;
}

void chooseInstruments(plan::Experiment& experiment, const std::vector<measure::NodeShare>& ranks) {
  // A rank without cores is lost.
  if (std::ranges::all_of(
          ranks, [](const auto& rank) { return rank.machine.counters || rank.cores.empty(); }))
    return;
  for (model::Workload& workload : experiment.run.workloads) {
    if (!workload.metric->hardwareEvent)
      continue;
    const std::string problem =
        fmt::format("workload '{}' counts {}, but hardware counters are unavailable", workload.name,
                    workload.metric->name);
    const auto instrument =
        std::ranges::find(measure::instruments(), workload.metric, &measure::Instrument::metric);
    if (instrument == measure::instruments().end())
      throw InputError(problem + "; `irfarm doctor` says why, and the metric cpu needs none");
    for (const measure::NodeShare& rank : ranks)
      if (!rank.cores.empty() && !rank.instruments.contains(instrument->name))
        throw InputError(fmt::format("{}, and {} has no {} to fall back on", problem,
                                     rank.machine.host, instrument->program));
    workload.isSimulated = true;
    workload.instrument = instrument->name;
    experiment.notes.push_back(
        fmt::format("{}: no hardware counters, so {} counts {}, about {} times slower",
                    workload.name, instrument->name, workload.metric->name, instrument->slowdown));
    // A run that counted one way may not be resumed the other way.
    ++experiment.run.header.fingerprint;
  }
}

} // namespace irfarm::farm
