#include "harness/report/history_report.h"
#include "harness/report/json_parts.h"

#include <fmt/format.h>

namespace irfarm::report {

using namespace history;

namespace {

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A year's levels would take ten times the memory as one Json, so lists are joined as text, with
// one item on each line.

template <class Items, class Write>
std::string listOf(const Items& items, Write write) {
  std::string text = "[";
  for (const auto& item : items)
    text.append(text.size() > 1 ? ",\n" : "\n").append(write(item));
  return text + ']';
}

/// The text of an object, with one more member.
void append(std::string& object, const char* name, const std::string& value) {
  object.pop_back();
  object += fmt::format(",\n\"{}\":{}}}", name, value);
}

Json toJson(const Acknowledgement& item) {
  return {{"from", orNull(item.from)},
          {"commit", item.commit},
          {"only", orNull(item.only)},
          {"reason", orNull(item.reason)},
          {"date", item.date}};
}

std::string pointText(const Point& point) {
  return dump({{"name", point.name},
               {"commit", orNull(point.commit)},
               {"title", orNull(point.title)},
               {"author", orNull(point.author)},
               {"date", point.date},
               {"position", point.position > 0 ? Json(point.position) : Json()},
               {"merged", point.isMerged},
               {"build_error", orNull(point.buildError)}});
}

Json keyOf(const Series& series) {
  return {{"variant", orNull(series.variant)},
          {"workload", series.workload},
          {"size", series.size > 0 ? Json(series.size) : Json()},
          {"file", orNull(series.file)},
          {"phase", series.measure->phase},
          {"metric", series.measure->metric},
          {"unit", series.measure->unit},
          {"better", series.measure->higherIsBetter ? "higher" : "lower"}};
}

std::string seriesText(const Series& series) {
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
  return dump(json);
}

std::string changeText(const History& history, const Line& line, const Change& change) {
  constexpr std::array kinds{"step", "creep", "failure"};
  constexpr std::array statuses{"confirmed", "unconfirmed", "refuted"};
  const auto labelOf = [&](std::uint32_t index) {
    const Point& point = line.points[index];
    return point.commit.empty() ? point.name : point.commit;
  };
  const Series& series = line.series[change.series];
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
      {"acknowledged", change.accepted ? toJson(*change.accepted) : Json()},
      {"undone_by", change.undoneAt ? Json(labelOf(*change.undoneAt)) : Json()},
      {"note", orNull(change.note)}});
  return dump(json);
}

std::string gapText(const Gap& gap) {
  return dump({{"from", gap.from},
               {"to", gap.to},
               {"cause", gap.workloads.empty() ? "no-pair" : "work-changed"},
               {"workloads", gap.workloads}});
}

std::string lineText(const History& history, const Line& line) {
  constexpr std::array orders{"git", "depth", "date", "run"};
  std::string text = dump({{"suite", line.suite},
                           {"basis", line.isPaired ? "paired" : "unpaired"},
                           {"order", orders[static_cast<std::size_t>(line.order)]},
                           {"machine", orNull(line.machine)},
                           {"notes", line.notes}});
  append(text, "changes", listOf(line.changes, [&](const Change& change) {
           return changeText(history, line, change);
         }));
  append(text, "gaps", listOf(line.gaps, gapText));
  append(text, "points", listOf(line.points, pointText));
  append(text, "series", listOf(line.series, seriesText));
  return text;
}

} // namespace

std::string historyJson(const History& history) {
  std::string text = dump({{"schema", 1}, {"alarm", history.alarms()}, {"notes", history.notes}});
  append(text, "acknowledgements",
         listOf(history.acknowledgements,
                [](const Acknowledgement& item) { return dump(toJson(item)); }));
  append(text, "lines",
         listOf(history.lines, [&](const Line& line) { return lineText(history, line); }));
  return text + '\n';
}

} // namespace irfarm::report
