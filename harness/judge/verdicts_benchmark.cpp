// How often the real sampling and judging raise an alarm, on recorded noise.

#include "harness/judge/simulation.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::judge {
namespace {

constexpr double startup = 0.1;

struct Scenario {
  const char* name;
  std::uint32_t workloads;
  std::vector<std::uint64_t> sizes;
  std::function<double(double)> head; ///< Seconds at a size, where BASE takes `base` of it.
  bool onlyScaling = false;
  model::Pairing pairing = model::Pairing::Auto;
  int phases = 0; ///< Equal parts of each case, whose times vary by a tenth.
  int runs = 1000;
};

/// At size 4000, net time is four start-ups.
double base(double size) { return startup + size / 1e4; }

void measure(const Scenario& scenario) {
  const int runs = scenario.runs;
  std::vector<const model::Series*> phases;
  phases.reserve(scenario.phases);
  for (int phase = 0; phase < scenario.phases; ++phase)
    phases.push_back(model::intern({fmt::format("phase {}", phase), metrics::cpu, "s"}));
  int alarms = 0;
  int unsure = 0;
  std::size_t samples = 0;
  for (int seed = 0; seed < runs; ++seed) {
    model::Run run = blankRun({"base", "head"}, scenario.workloads, scenario.sizes);
    for (model::Workload& workload : run.workloads)
      workload.pairing = scenario.pairing;
    Random random(runs + seed);
    simulate(
        run,
        [&](model::Sample& sample, double size) {
          sample.totals[metrics::cpu] = sample.subject == 0 ? base(size) : scenario.head(size);
          for (const model::Series* phase : phases)
            sample.readings.push_back({phase, sample.totals[metrics::cpu] / scenario.phases *
                                                  (0.9 + 0.2 * random.unit())});
        },
        Random(seed));
    const Comparison comparison = compareFirstTwo(run);
    alarms += scenario.onlyScaling ? comparison.scaling.front().verdict == stats::Verdict::Regressed
                                   : comparison.verdict() == stats::Verdict::Regressed;
    unsure += comparison.verdict() != stats::Verdict::Regressed && comparison.probablyRegressed();
    samples += run.samples.size();
  }
  fmt::print("{:<44}{:>5} of {} runs alarm, {} are unsure, {:.0f} pairs a case\n", scenario.name,
             alarms, runs, unsure,
             static_cast<double>(samples) / (2.0 * runs * scenario.workloads) /
                 static_cast<double>(scenario.sizes.size()));
}

} // namespace
} // namespace irfarm::judge

int main() try {
  using namespace irfarm::judge;
  const std::vector<std::uint64_t> ladder{500, 1000, 2000, 4000};
  const std::vector<Scenario> scenarios{
      {"copies, 20 cases", 5, ladder, base},
      {"copies, 20 cases, interleaved", 5, ladder, base, false,
       irfarm::model::Pairing::Interleaved},
      {"copies, 4 cases of 100 noisy phases", 1, ladder, base, false, irfarm::model::Pairing::Auto,
       100, 200},
      {"4% slower, 1 case", 1, {4000}, [](double size) { return 1.04 * base(size); }},
      {"scaling: quadratic", 1, ladder, [](double size) { return startup + size * size / 1e7; },
       true},
      {"scaling: a factor of 2", 1, ladder, [](double size) { return base(2 * size); }, true},
      {"scaling: added start-up", 1, ladder, [](double size) { return base(size) + 0.03; }, true},
      {"scaling: one cache step", 1, ladder,
       [](double size) { return base(size < 4000 ? size : 2 * size); }, true}};
  std::ranges::for_each(scenarios, measure);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
