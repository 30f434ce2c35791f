#include "harness/report/history_wording.h"

#include "harness/base/support/text.h"
#include "harness/report/wording.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace irfarm::report {

using namespace history;

Section sectionOf(const Change& change) {
  if (change.status == Status::Refuted)
    return Section::Refuted;
  if (!change.isRegression)
    return Section::Improved;
  if (change.accepted)
    return Section::Accepted;
  return change.alarms() ? Section::Regressed : Section::Unconfirmed;
}

Sections groupChanges(const Line& line) {
  Sections sections;
  for (const Change& change : line.changes) {
    std::vector<ChangeGroup>& groups = sections[static_cast<std::size_t>(sectionOf(change))];
    if (groups.empty() || groups.back()[0]->from != change.from ||
        groups.back()[0]->to != change.to)
      groups.emplace_back();
    groups.back().push_back(&change);
  }
  for (std::vector<ChangeGroup>& groups : sections)
    for (ChangeGroup& group : groups)
      std::ranges::sort(group, {}, [](const Change* change) {
        return std::pair(change->logRatio ? -std::abs(change->logRatio->value) : -HUGE_VAL,
                         change->series);
      });
  return sections;
}

std::string answerOf(const Line& line, const Sections& sections) {
  constexpr std::array answers{"regressed", "unconfirmed", "no new regression"};
  for (std::size_t section = 0; section < answers.size(); ++section)
    if (!sections[section].empty())
      return answers[section];
  return line.points.size() < 2 || line.series.empty() ? "nothing to compare" : "no regression";
}

std::string extentText(const Line& line) {
  constexpr std::array orders{"first-parent order",
                              "order of their stored depths, as git cannot place them",
                              "order of their dates", "the order of their runs"};
  return fmt::format("{} series over {} in {}", line.series.size(),
                     countOf(line.points.size(), line.isPaired ? "commit" : "unpaired point"),
                     orders[static_cast<std::size_t>(line.order)]);
}

std::string rangeText(const Line& line, const Change& change) {
  const std::uint64_t first = line.points[change.from].position;
  const std::uint64_t last = line.points[change.to].position;
  return first > 0 && last > first ? '(' + countOf(last - first, "commit") + ')' : "";
}

std::string caseText(const Trend& series) {
  return (series.variant.empty() ? "" : series.variant + ": ") + series.label();
}

std::array<std::string, 4> amountTexts(const Line& line, const Change& change) {
  if (change.kind == Kind::Failure)
    return {"works", "fails"};
  const model::Series& measure = *line.series[change.series].measure;
  return {valueText(measure, change.level[0]), valueText(measure, change.level[1]),
          changeText(change.logRatio), intervalText(change.logRatio, change.exact)};
}

std::string remarkOf(const Line& line, const Change& change) {
  std::vector<std::string> parts;
  if (change.kind == Kind::Creep)
    parts.emplace_back("creep: no one step accounts for it");
  if (!change.isRegression && change.status == Status::Unconfirmed && line.isPaired)
    parts.emplace_back("unconfirmed");
  if (change.status == Status::Refuted)
    parts.push_back("by run " + change.run);
  else if (change.undoneAt)
    parts.push_back("undone by " + line.points[*change.undoneAt].name);
  if (!change.note.empty())
    parts.push_back(change.note);
  if (change.accepted && !change.accepted->reason.empty())
    parts.push_back("reason: " + change.accepted->reason);
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// A bisection looks at one case, but its culprit is the likely cause of its neighbours too.
std::string suspectsText(const Line& line, const Change& range) {
  std::set<std::string> names;
  for (const Change& each : line.changes)
    if (each.isRegression && each.status != Status::Refuted && range.from < each.to &&
        each.to <= range.to && line.isOneCommit(each.from, each.to))
      names.insert(line.points[each.to].name);
  if (names.empty() || line.isOneCommit(range.from, range.to))
    return "";
  return fmt::format("Suspected, from changes in this range: {}", fmt::join(names, ", "));
}

std::string gapText(const Line& line, const Gap& gap) {
  if (gap.workloads.empty())
    return fmt::format("No pairs connect {} and {}, so a change between them may be missed. "
                       "To close the gap:",
                       line.points[gap.from].name, line.points[gap.to].name);
  return fmt::format("{}: the input or command changed after {}, so its levels start anew.",
                     fmt::join(gap.workloads, ", "), line.points[gap.from].name);
}

std::vector<std::string> notesOf(const Line& line) {
  std::vector<std::string> notes;
  if (!line.isPaired && !line.series.empty())
    notes.push_back(fmt::format("These levels were not measured in pairs, so a change may be the "
                                "machine's, and none is confirmed. Machine: {}.",
                                line.machine));
  std::vector<std::string> unbuilt;
  for (const Point& point : line.points)
    if (!point.isBuilt())
      unbuilt.push_back(point.name);
  if (!unbuilt.empty())
    notes.push_back(fmt::format("Did not build: {}.", fmt::join(unbuilt, ", ")));
  notes.insert(notes.end(), line.notes.begin(), line.notes.end());
  return notes;
}

} // namespace irfarm::report
