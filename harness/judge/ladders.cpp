#include "harness/judge/ladders.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace irfarm::judge {
namespace {

const Row* rowOf(const std::vector<Row>& rows, const model::Series* series) {
  const auto found = std::ranges::find_if(
      rows, [&](const Row& row) { return row.samples > 0 && row.series->isSameAs(*series); });
  return found == rows.end() ? nullptr : &*found;
}

/// A change in start-up would pass for a change in growth, so there is no verdict.
ScalingRow withoutStartup(ScalingRow scaling, const stats::Ladder& ladder,
                          const std::vector<Row>& startup, bool isAlone) {
  scaling.note = "its start-up was not measured at size 1";
  const auto failed =
      std::ranges::find_if(startup, [](const Row& row) { return !row.failures.empty(); });
  if (failed == startup.end())
    return scaling;
  scaling.note += ", and lowers these exponents: " + failed->failures.front().detail.message;
  const stats::Scaling gross = stats::judgeScaling(ladder);
  scaling.baseExponent = isAlone ? std::nullopt : gross.baseExponent;
  scaling.headExponent = gross.headExponent;
  scaling.superlinear = gross.superlinear;
  return scaling;
}

ScalingRow judgeSeries(const std::vector<Row>& startup, const std::vector<std::vector<Row>>& sizes,
                       const Row& like, bool isAlone) {
  ScalingRow scaling;
  scaling.workload = like.workload;
  scaling.series = like.series;
  scaling.step = like.step;
  // With one subject, its growth is judged against itself.
  const Side base = isAlone ? Head : Base;

  std::vector<stats::LadderSize> finished;
  std::vector<double> extents;
  for (const std::vector<Row>& rows : sizes)
    if (const Row* row = rowOf(rows, like.series);
        row && row->verdict && (isAlone || row->logRatio) && !std::isnan(row->floor[base]))
      finished.push_back({extents.emplace_back(row->size), row->floor[base],
                          isAlone ? stats::known(0) : *row->logRatio});
  if (finished.size() < 3) {
    scaling.note = "fewer than three sizes finished on one type of machine";
    return scaling;
  }
  stats::Ladder ladder;
  std::ranges::transform(stats::chooseRungs(extents), ladder.sizes.begin(),
                         [&](std::size_t place) { return finished[place]; });

  scaling.topSizes = {static_cast<std::uint64_t>(ladder.sizes[1].size),
                      static_cast<std::uint64_t>(ladder.sizes[2].size)};

  const Row* minimal = rowOf(startup, like.series);
  if (!minimal || std::isnan(minimal->floor[base]) || (!isAlone && !minimal->logRatio))
    return withoutStartup(scaling, ladder, startup, isAlone);
  ladder.baseStartup = std::max(minimal->floor[base], like.series->resolution());
  if (!isAlone)
    ladder.startupLogRatio = *minimal->logRatio;
  // Where BASE's smallest time is too short for its timer, only HEAD's own growth is reported.
  const bool isCoarse = like.series->precision == model::Precision::Timer &&
                        ladder.sizes[0].base < 10 * like.series->resolution();
  if (isCoarse && !isAlone)
    scaling = judgeSeries(startup, sizes, like, true);
  else if (!isCoarse)
    static_cast<stats::Scaling&>(scaling) = stats::judgeScaling(ladder);
  if (scaling.tooSmall)
    scaling.note = "start-up is too much of its cost; add larger sizes";
  if (isCoarse) {
    scaling.verdict = stats::Verdict::Inconclusive;
    scaling.tooSmall = true;
    scaling.note = "too short for its timer at the smaller sizes";
  }
  if (isAlone) {
    scaling.baseExponent.reset();
    scaling.rise.reset();
  }
  return scaling;
}

} // namespace

std::vector<ScalingRow> scalingOf(const std::vector<Row>& startup,
                                  const std::vector<std::vector<Row>>& sizes,
                                  const model::Workload& workload, model::Step step, Basis basis) {
  std::vector<ScalingRow> all;
  std::set<std::pair<std::string, model::Metric>> seen;
  for (const std::vector<Row>& rows : sizes)
    for (const Row& row : rows) {
      const model::Series& series = *row.series;
      if (series.metric == metrics::counter || !seen.emplace(series.phase, series.metric).second)
        continue;
      ScalingRow scaling = judgeSeries(startup, sizes, row, basis == Basis::Alone);
      const bool isTotal =
          series.phase == totalPhase(step) && series.metric == workload.metricOf(step);
      const bool showsGrowth = scaling.superlinear || (scaling.headExponent && !scaling.tooSmall);
      if (isTotal ? workload.judgeTotal : showsGrowth)
        all.push_back(std::move(scaling));
    }
  return all;
}

} // namespace irfarm::judge
