// Makes the data of benchmarks/history.py, and prints what that needs of it as JSON.
//
//   history_benchmark steps FOLDER SERIES NIGHTS   steps of 3% in the recorded noise
//   history_benchmark year FOLDER SERIES NIGHTS    a store of nights, anchors and controls

#include "harness/base/stats/change_points.h"
#include "harness/base/stats/tuning.h"
#include "harness/inquire/history/simulated_store.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace irfarm::history {
namespace {

using namespace model;
using Json = nlohmann::json;

constexpr std::uint64_t anchorAge = 30;

/// A series' true cost at each night, with steps of 3% up or down, 10 to 49 nights apart.
struct Truth {
  std::vector<double> seconds;
  std::vector<std::size_t> steps;

  Truth(std::size_t nights, Random random) : seconds(nights, 0.25) {
    for (std::size_t at = 0; (at += 10 + random.below(40)) + 5 < nights;) {
      steps.push_back(at);
      std::fill(seconds.begin() + static_cast<std::ptrdiff_t>(at), seconds.end(),
                seconds[at] * (random.below(2) == 0 ? 1.03 : 1 / 1.03));
    }
  }
};

/// As `history` finds them in nights that each pair their head with the one before.
Json inNights(const fs::path& folder, const std::vector<Truth>& truths) {
  SimulatedStore store(folder);
  store.plan = judge::blankRun({}, static_cast<std::uint32_t>(truths.size()), {100});
  store.noise = Random(1);
  store.cost = [&](Sample& sample, const Subject& subject) {
    sample.totals[metrics::cpu] = truths[sample.caseIndex].seconds[subject.depth - 1];
  };
  for (std::uint64_t depth = 2; depth <= truths[0].seconds.size(); ++depth) {
    store.addCommits(Purpose::Night, {depth - 1, depth});
    if (depth > anchorAge)
      store.addCommits(Purpose::Anchor, {depth - anchorAge, depth});
  }
  const Line line = store.history().lines.at(0);
  Json all;
  for (std::size_t index = 0; index < line.series.size(); ++index) {
    if (line.series[index].measure->metric != metrics::cpu)
      continue;
    Json series{{"planted", truths[all.size()].steps}, {"found", Json::array()}};
    for (const Level& level : line.series[index].stretches.at(0))
      series["levels"].push_back(level.value);
    for (const Change& change : line.changes)
      if (change.series == index && change.status != Status::Refuted)
        series["found"].push_back(change.to);
    all.push_back(std::move(series));
  }
  return all;
}

/// As the detector for unpaired levels finds them. Each level is six duets with one fixed build.
Json inLevels(const std::vector<Truth>& truths) {
  Json all;
  Random random(2);
  for (const Truth& truth : truths) {
    Json series{{"planted", truth.steps}, {"found", Json::array()}};
    std::vector<double> logs;
    for (const double seconds : truth.seconds) {
      Run run = judge::blankRun({"fixed", "head"}, 1, {100});
      run.workloads[0].maxSamples = 6;
      run.workloads[0].pairing = Pairing::Duet;
      const auto cost = [&](Sample& sample, double) {
        sample.totals[metrics::cpu] = sample.subject == 0 ? truth.seconds[0] : seconds;
      };
      judge::simulate(run, cost, Random(random.next()));
      logs.push_back(judge::compareFirstTwo(run).rows.at(0).logRatio.value().value);
      series["levels"].push_back(truth.seconds[0] * std::exp(logs.back()));
    }
    for (const stats::ChangePoint& point :
         stats::findChangePoints(logs, std::log1p(Workload().threshold), stats::tuning::timeDrift))
      series["found"].push_back(point.to);
    all.push_back(std::move(series));
  }
  return all;
}

Json steps(const fs::path& folder, std::uint32_t series, std::uint32_t nights) {
  std::vector<Truth> truths;
  truths.reserve(series);
  for (std::uint32_t index = 0; index < series; ++index)
    truths.emplace_back(nights, Random(3).fork(index));
  return {{"nights", inNights(folder, truths)}, {"levels", inLevels(truths)}};
}

/// A case has ten series: its total's time and memory, and eight phases. A night is ten commits,
/// and every 25th slows one case by 5%. As in `nightly`, each night also pairs all cases with an
/// anchor that is renewed monthly. Controls have one case, since their samples are never read.
Json year(const fs::path& folder, std::uint32_t series, std::uint32_t nights) {
  const std::uint32_t cases = std::max(series / 10, 1U);
  std::vector<const model::Series*> phases;
  for (const char* name :
       {"parse", "verify", "inline", "fold", "lower", "schedule", "emit", "link"})
    phases.push_back(intern({name, metrics::cpu, "s"}));
  SimulatedStore store(folder);
  Random random(4);
  store.noise = Random(5);
  store.cost = [&](Sample& sample, const Subject& subject) {
    const bool isSlowed = subject.depth >= 250 * (std::uint64_t{sample.caseIndex} + 1);
    sample.totals[metrics::cpu] = isSlowed ? 0.42 : 0.4;
    for (const model::Series* phase : phases)
      sample.readings.push_back(
          {phase, sample.totals[metrics::cpu] / 8 * (0.98 + 0.04 * random.unit())});
  };
  Json heads;
  for (std::uint64_t night = 1; night <= nights; ++night) {
    const std::uint64_t depth = 10 * night;
    store.plan = judge::blankRun({}, cases, {100});
    store.addCommits(Purpose::Night,
                     night == 1 ? std::vector{depth} : std::vector{depth - 10, depth});
    if (night > 2 && (night - 2) % anchorAge != 0)
      store.addCommits(Purpose::Anchor, {10 * (night - 1 - (night - 2) % anchorAge), depth});
    store.plan = judge::blankRun({}, 1, {100});
    store.addCommits(Purpose::Control, {depth, depth});
    heads.push_back(madeUpCommit(depth).commit);
  }
  return heads;
}

} // namespace
} // namespace irfarm::history

int main(int argc, char** argv) try {
  using namespace irfarm::history;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 4 || (words[0] != "steps" && words[0] != "year"))
    throw std::runtime_error("usage: history_benchmark steps|year FOLDER SERIES NIGHTS");
  const auto make = words[0] == "steps" ? steps : year;
  std::puts(make(words[1], std::stoul(words[2]), std::stoul(words[3])).dump().c_str());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
