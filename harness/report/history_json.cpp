#include "harness/report/history_report.h"
#include "harness/report/json_parts.h"

namespace irfarm::report {

using namespace history;

namespace {

Json acknowledgementJson(const Acknowledgement& item) {
  return {{"from", orNull(item.from)},
          {"commit", item.commit},
          {"only", orNull(item.only)},
          {"reason", orNull(item.reason)},
          {"date", item.date}};
}

Json pointJson(const Point& point) {
  return {{"name", point.name},
          {"commit", orNull(point.commit)},
          {"title", orNull(point.title)},
          {"author", orNull(point.author)},
          {"date", point.date},
          {"position", point.position > 0 ? Json(point.position) : Json()},
          {"merged", point.isMerged},
          {"build_error", orNull(point.buildError)}};
}

Json keyOf(const Trend& series) {
  return {{"variant", orNull(series.variant)},
          {"workload", orNull(series.workload)},
          {"size", series.size > 0 ? Json(series.size) : Json()},
          {"file", orNull(series.isSum() ? "" : series.file)},
          {"total", series.isSum()},
          {"phase", series.measure->phase},
          {"metric", series.measure->metric->name},
          {"unit", series.measure->unit},
          {"better", series.measure->higherIsBetter ? "higher" : "lower"}};
}

Json seriesJson(const Trend& series) {
  Json json = keyOf(series);
  json["threshold"] = series.threshold;
  Json& stretches = json["stretches"] = Json::array();
  for (const std::vector<Level>& levels : series.stretches) {
    Json points;
    Json values;
    for (const auto& [point, value] : levels) {
      points.push_back(point);
      values.push_back(value);
    }
    stretches.push_back({{"points", std::move(points)}, {"levels", std::move(values)}});
  }
  return json;
}

Json changeJson(const History& history, const Line& line, const Change& change) {
  constexpr std::array kinds{"step", "creep", "failure"};
  constexpr std::array statuses{"confirmed", "unconfirmed", "refuted"};
  const auto labelOf = [&](std::uint32_t index) {
    const Point& point = line.points[index];
    return point.commit.empty() ? point.name : point.commit;
  };
  const Trend& series = line.series[change.series];
  Json json = keyOf(series);
  json.update(Json{
      {"series", change.series},
      {"base", labelOf(change.from)},
      {"head", labelOf(change.to)},
      {"culprit", line.isOneCommit(change.from, change.to) ? Json(labelOf(change.to)) : Json()},
      {"kind", kinds[static_cast<std::size_t>(change.kind)]},
      {"verdict", change.isRegression ? "regressed" : "improved"},
      {"status", statuses[static_cast<std::size_t>(change.status)]},
      {"before", change.level[0]},
      {"after", change.level[1]},
      {"ratio", ratioOf(change.logRatio)},
      {"interval", ratioIntervalOf(change.logRatio)},
      {"exact", change.exact},
      {"run", orNull(change.run)},
      {"command", line.isPaired && change.status == Status::Unconfirmed
                      ? Json(pairingCommand(history, line, change.from, change.to, series.variant,
                                            series.workload))
                      : Json()},
      {"acknowledged", change.accepted ? acknowledgementJson(*change.accepted) : Json()},
      {"undone_by", change.undoneAt ? Json(labelOf(*change.undoneAt)) : Json()},
      {"note", orNull(change.note)}});
  return json;
}

Json gapJson(const Gap& gap) {
  return {{"from", gap.from},
          {"to", gap.to},
          {"cause", gap.workloads.empty() ? "no-pair" : "work-changed"},
          {"workloads", gap.workloads}};
}

Json lineJson(const History& history, const Line& line) {
  constexpr std::array orders{"git", "depth", "date", "run"};
  return {
      {"suite", line.suite},
      {"basis", line.isPaired ? "paired" : "unpaired"},
      {"order", orders[static_cast<std::size_t>(line.order)]},
      {"machine", orNull(line.machine)},
      {"notes", line.notes},
      {"changes", listOf(line.changes,
                         [&](const Change& change) { return changeJson(history, line, change); })},
      {"gaps", listOf(line.gaps, gapJson)},
      {"points", listOf(line.points, pointJson)},
      {"series", listOf(line.series, seriesJson)}};
}

} // namespace

std::string historyJson(const History& history) {
  const Json json{
      {"schema", 1},
      {"alarm", history.alarms()},
      {"notes", history.notes},
      {"acknowledgements", listOf(history.acknowledgements, acknowledgementJson)},
      {"lines", listOf(history.lines, [&](const Line& line) { return lineJson(history, line); })}};
  // Indenting would give each of a year's levels a line.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace irfarm::report
