#include "harness/report/html/history_data.h"

#include "harness/report/history_wording.h"
#include "harness/report/html/data.h"
#include "harness/report/wording.h"

#include <cmath>

namespace irfarm::html {

using namespace history;
using namespace report;

namespace {

/// A year's levels are most of a page. So each is a whole number of some power of ten, with at
/// least four digits, and is written as its distance from the one before.
Json stretchOf(const Trend& series, std::vector<Level> levels) {
  std::erase_if(levels, [](const Level& level) { return !std::isfinite(level.value); });
  double least = HUGE_VAL;
  double most = 0;
  for (const Level& level : levels)
    if (level.value != 0) {
      least = std::min(least, std::abs(level.value));
      most = std::max(most, std::abs(level.value));
    }
  const bool isExact = series.measure->precision == model::Precision::Exact;
  const double finest = std::max(isExact ? std::min(least, 1e3) : least, most / 1e10);
  const int power = most > 0 ? static_cast<int>(std::floor(std::log10(finest))) - 3 : 0;

  std::vector<std::uint32_t> points;
  std::vector<std::int64_t> steps;
  std::int64_t last = 0;
  for (const Level& level : levels) {
    const std::int64_t whole = std::llround(level.value / std::pow(10.0, power));
    steps.push_back(whole - std::exchange(last, whole));
    // The first and last of each run of consecutive points.
    if (points.empty() || points.back() + 1 != level.point)
      points.insert(points.end(), {level.point, level.point});
    points.back() = level.point;
  }
  return {{"power", power}, {"points", points}, {"steps", steps}};
}

Json seriesOf(const Trend& series) {
  Json json{{"name", caseText(series)},
            {"measure", seriesText(*series.measure)},
            {"unit", series.measure->unit},
            {"threshold", series.threshold},
            {"stretches", Json::array()}};
  for (const std::vector<Level>& levels : series.stretches)
    json["stretches"].push_back(stretchOf(series, levels));
  return json;
}

} // namespace

std::string commandOf(const History& history, const Line& line, const Change& change) {
  const Trend& series = line.series[change.series];
  return line.isPaired && !line.suitePath.empty()
             ? pairingCommand(history, line, change.from, change.to, series.variant,
                              series.workload)
             : "";
}

std::string dataOf(const History& history, const Line& line, const CommitLinks& links) {
  Json points = Json::array();
  for (const Point& point : line.points)
    points.push_back({{"name", point.name},
                      {"title", point.title},
                      {"date", compact(std::round(point.date))},
                      {"url", links.urlOf(point.commit)}});
  Json changes = Json::array();
  for (const Change& change : line.changes)
    changes.push_back({{"verdict", sectionNames[static_cast<std::size_t>(sectionOf(change))]},
                       {"series", change.series},
                       {"from", change.from},
                       {"to", change.to},
                       {"isOneCommit", line.isOneCommit(change.from, change.to)},
                       {"ends", Json::array({compact(change.level[0]), compact(change.level[1])})},
                       {"log", estimateOf(change.logRatio)},
                       {"texts", amountTexts(line, change)},
                       {"note", remarkOf(line, change)},
                       {"command", commandOf(history, line, change)}});
  Json series = Json::array();
  for (const Trend& each : line.series)
    series.push_back(seriesOf(each));

  Json json;
  json["points"] = std::move(points);
  json["changes"] = std::move(changes);
  json["series"] = std::move(series);
  return scriptText(std::move(json));
}

} // namespace irfarm::html
