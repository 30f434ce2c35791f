#include "harness/report/html/data.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace irfarm::html {

using model::Sample;

namespace {

/// The bars of a run, about. Finer ones would be narrower than a pixel, or slow to draw.
constexpr double barsInAll = 8000;
constexpr double fewestBars = 20;
constexpr double mostBars = 1000;

struct Bar {
  double start;
  double end;
  const Sample* longest;
  std::size_t samples = 1;
};

bool isOk(const Sample& sample) { return sample.status == model::Status::Ok; }
double lengthOf(const Sample& sample) { return std::fmax(sample.totals[metrics::wall], 0); }

/// Joins neighbours of one case, and whatever is shorter than `resolution`. Failures stay apart.
std::vector<Bar> barsOf(const std::vector<const Sample*>& samples, double resolution) {
  std::vector<Bar> bars;
  for (const Sample* sample : samples) {
    const double end = sample->started + lengthOf(*sample);
    Bar* last = bars.empty() ? nullptr : &bars.back();
    if (!last || sample->started - last->end > resolution ||
        isOk(*sample) != isOk(*last->longest) ||
        (sample->caseIndex != last->longest->caseIndex &&
         (end - last->start > resolution || !isOk(*sample)))) {
      bars.push_back({sample->started, end, sample});
      continue;
    }
    last->end = std::max(last->end, end);
    ++last->samples;
    if (lengthOf(*sample) > lengthOf(*last->longest))
      last->longest = sample;
  }
  return bars;
}

/// The two samples of a duet overlap, and count once.
double busySeconds(const std::vector<const Sample*>& samples) {
  double busy = 0;
  double reached = 0;
  for (const Sample* sample : samples) {
    const double start = std::max(reached, sample->started);
    reached = std::max(reached, sample->started + lengthOf(*sample));
    busy += reached - start;
  }
  return busy;
}

} // namespace

Json timelineOf(const model::Run& run) {
  std::map<std::uint32_t, std::vector<const Sample*>> byRank;
  double first = HUGE_VAL;
  double last = 0;
  for (const Sample& sample : run.samples)
    if (sample.started > 0 && !sample.cores.empty() && sample.machine < run.machines.size()) {
      byRank[sample.rank].push_back(&sample);
      first = std::min(first, sample.started);
      last = std::max(last, sample.started + lengthOf(sample));
    }
  if (last <= first)
    return nullptr;

  const double resolution =
      (last - first) /
      std::clamp(barsInAll / static_cast<double>(byRank.size()), fewestBars, mostBars);
  Json ranks = Json::array();
  for (auto& [rank, samples] : byRank) {
    std::ranges::sort(samples, {}, &Sample::started);
    Json bars = Json::array();
    for (const Bar& bar : barsOf(samples, resolution))
      bars.push_back({compact(bar.start - first), compact(bar.end - bar.start),
                      bar.longest->caseIndex, bar.samples, !isOk(*bar.longest)});
    const model::Machine& machine = run.machines[samples.front()->machine];
    ranks.push_back({{"rank", rank},
                     {"host", machine.host},
                     {"cpu", machine.cpu},
                     {"samples", samples.size()},
                     {"busy", compact(busySeconds(samples))},
                     {"bars", std::move(bars)}});
  }
  Json cases = Json::array();
  for (const model::Case& item : run.cases)
    cases.push_back({{"workload", run.workloadOf(item).name}, {"name", caseLabel(run, item)}});
  return {{"run", run.header.id},
          {"seconds", compact(last - first)},
          {"cases", std::move(cases)},
          {"ranks", std::move(ranks)}};
}

} // namespace irfarm::html
