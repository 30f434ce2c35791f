#include "harness/judge/ladders.h"

#include "harness/stats/tuning.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace irfarm::judge {
namespace {

const Row* rowOf(const std::vector<Row>& rows, const record::Series* series) {
  const auto found = std::ranges::find_if(rows, [&](const Row& row) {
    return row.samples > 0 && row.series->phase == series->phase &&
           row.series->metric == series->metric;
  });
  return found == rows.end() ? nullptr : &*found;
}

ScalingRow judgeSeries(const std::vector<Row>& startup, const std::vector<std::vector<Row>>& sizes,
                       const Row& like, bool isAlone) {
  ScalingRow scaling;
  scaling.workload = like.workload;
  scaling.series = like.series;
  // A lone subject is its own BASE.
  const Side base = isAlone ? Head : Base;

  stats::Ladder ladder;
  std::size_t unfilled = ladder.rungs.size();
  for (const std::vector<Row>& rows : sizes | std::views::reverse) {
    const Row* row = rowOf(rows, like.series);
    if (unfilled > 0 && row && row->verdict && (isAlone || row->logRatio) &&
        !std::isnan(row->floor[base]))
      ladder.rungs[--unfilled] = {static_cast<double>(row->size), row->floor[base],
                                  isAlone ? stats::known(0) : *row->logRatio};
  }
  if (unfilled > 0) {
    scaling.note = "fewer than three sizes finished on one type of machine";
    return scaling;
  }
  const Row* minimal = rowOf(startup, like.series);
  if (minimal && !std::isnan(minimal->floor[base]) && (isAlone || minimal->logRatio)) {
    ladder.baseStartup = std::max(minimal->floor[base], stats::tuning::timerResolutionSeconds);
    if (!isAlone)
      ladder.startupLogRatio = *minimal->logRatio;
  } else {
    scaling.note = "its start-up was not measured at size 1";
    for (const Row& row : startup)
      if (!row.failures.empty())
        scaling.note += ": " + row.failures.front().detail.message;
    return scaling;
  }
  // BASE's timer may be too coarse to grow from, where HEAD's growth is plain on its own.
  const bool isCoarse = like.series->precision == record::Precision::Timer &&
                        ladder.rungs[0].base < 10 * stats::tuning::timerResolutionSeconds;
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
                                  const record::Workload& workload, record::Step step,
                                  Basis basis) {
  std::vector<ScalingRow> all;
  std::set<std::pair<std::string, std::string>> seen;
  for (const std::vector<Row>& rows : sizes)
    for (const Row& row : rows) {
      const record::Series& series = *row.series;
      if (series.metric == "counter" || !seen.emplace(series.phase, series.metric).second)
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
