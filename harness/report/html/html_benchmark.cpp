// Makes the store of benchmarks/pages.py: one run of the subjects `base` and `head`.
//
//   html_benchmark FOLDER ROWS

#include "harness/inquire/history/simulated_store.h"

#include <cstdio>

int main(int argc, char** argv) try {
  using namespace irfarm;
  if (argc != 3)
    throw std::runtime_error("usage: html_benchmark FOLDER ROWS");
  // A workload has four sizes of ten series: its total's time and memory, and eight phases.
  const auto workloads = static_cast<std::uint32_t>((std::stoul(argv[2]) + 39) / 40);
  std::vector<const model::Series*> phases;
  for (const char* name :
       {"parse", "verify", "inline", "fold", "lower", "schedule", "emit", "link"})
    phases.push_back(model::intern({name, metrics::cpu, "s"}));

  history::SimulatedStore store(argv[1]);
  store.plan = judge::blankRun({}, workloads, {100, 200, 400, 800});
  store.plan.machines.push_back({.host = "simulated"});
  store.noise = Random(1);
  Random random(2);
  std::array<double, 16> clocks{};
  store.cost = [&](model::Sample& sample, const model::Subject& subject) {
    const model::Case& item = store.plan.cases[sample.caseIndex];
    const bool isSlowed = subject.name == "head" && item.workload % 10 == 0;
    sample.totals[metrics::cpu] =
        (0.02 + 0.002 * static_cast<double>(item.size)) * (isSlowed ? 1.08 : 1);
    for (const model::Series* phase : phases)
      sample.readings.push_back(
          {phase, sample.totals[metrics::cpu] / 8 * (0.98 + 0.04 * random.unit())});
    sample.rank = sample.caseIndex % clocks.size();
    sample.cores = "0";
    sample.started = 1 + clocks[sample.rank];
    clocks[sample.rank] += sample.totals[metrics::cpu];
  };
  store.add(model::Purpose::Run, {{"base"}, {"head"}});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
