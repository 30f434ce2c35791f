#include "harness/report/history_report.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"
#include "harness/stats/tuning.h"
#include "harness/support/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace irfarm::report {

using namespace history;

namespace {

constexpr std::size_t rowsShown = 8;
constexpr std::size_t itemsShown = 5;

/// In the order in which they are printed.
enum class Section { Regressed, Unconfirmed, Accepted, Improved, Refuted };
constexpr std::array sectionNames{"regressed", "unconfirmed", "accepted", "improved", "refuted"};

Section sectionOf(const Change& change) {
  if (change.status == Status::Refuted)
    return Section::Refuted;
  if (!change.isRegression)
    return Section::Improved;
  if (change.accepted)
    return Section::Accepted;
  return change.alarms() ? Section::Regressed : Section::Unconfirmed;
}

/// Keeps both ends of a name that would push a table past the margin.
std::string shortened(const std::string& name, std::size_t width) {
  std::string text = printable(name);
  if (displayWidth(text) <= width)
    return text;
  const auto offsetOf = [&](std::size_t column) {
    std::size_t offset = 0;
    for (; column > 0 || (text[offset] & 0xc0) == 0x80; ++offset)
      column -= (text[offset] & 0xc0) == 0x80 ? 0 : 1;
    return offset;
  };
  const std::size_t kept = width / 3;
  return text.substr(0, offsetOf(kept)) + "…" +
         text.substr(offsetOf(displayWidth(text) - (width - kept - 1)));
}

std::string indented(const Table& table) {
  const std::string rendered = table.render();
  std::string text;
  for (const std::string_view row : split(rendered, '\n'))
    if (!row.empty())
      text += fmt::format("  {}\n", row);
  return text;
}

/// The changes of one section between the same two points, largest first.
using Group = std::vector<const Change*>;

class LineWriter {
public:
  LineWriter(const History& history, const Line& line, bool showAll)
      : history(history), line(line), showAll(showAll) {
    for (const Change& change : line.changes) {
      std::vector<Group>& groups = sections[static_cast<std::size_t>(sectionOf(change))];
      if (groups.empty() || groups.back()[0]->from != change.from ||
          groups.back()[0]->to != change.to)
        groups.emplace_back();
      groups.back().push_back(&change);
    }
    for (std::vector<Group>& groups : sections)
      for (Group& group : groups)
        std::ranges::sort(group, {}, [](const Change* change) {
          return std::pair(change->logRatio ? -std::abs(change->logRatio->value) : -HUGE_VAL,
                           change->series);
        });
  }

  std::string write() const {
    std::string text = headline();
    for (std::size_t section = 0; section < sections.size(); ++section) {
      const std::vector<Group>& groups = sections[section];
      const std::size_t shown = showAll || Section(section) == Section::Regressed ? groups.size()
                                : Section(section) == Section::Refuted            ? 0
                                                                                  : itemsShown;
      for (std::size_t index = 0; index < std::min(shown, groups.size()); ++index)
        text += '\n' + groupText(Section(section), groups[index]);
      if (groups.size() > shown)
        text += fmt::format("\nNot shown: {} {}; --all lists them.\n", groups.size() - shown,
                            sectionNames[section]);
    }
    if (showAll && !line.series.empty())
      text += '\n' + levelTable();
    const std::string notes = notesText();
    return notes.empty() ? text : text + '\n' + notes;
  }

private:
  const std::vector<Group>& in(Section section) const {
    return sections[static_cast<std::size_t>(section)];
  }
  const std::string& nameOf(std::uint32_t point) const { return line.points[point].name; }

  std::string caseText(const Series& series) const {
    return shortened((series.variant.empty() ? "" : series.variant + ": ") + series.workload + " " +
                         series.caseLabel(),
                     26);
  }

  std::string headline() const {
    std::string answer = "NO REGRESSION";
    if (!in(Section::Regressed).empty())
      answer = "REGRESSED";
    else if (!in(Section::Unconfirmed).empty())
      answer = "UNCONFIRMED";
    else if (!in(Section::Accepted).empty())
      answer = "NO NEW REGRESSION";
    else if (line.points.size() < 2 || line.series.empty())
      answer = "NOTHING TO COMPARE";
    constexpr std::array orders{"first-parent order",
                                "order of their stored depths, as git cannot place them",
                                "order of their dates", "the order of their runs"};
    return wrap(
        fmt::format("{}: suite {}, {} series over {} in {}", answer, line.suite, line.series.size(),
                    countOf(line.points.size(), line.isPaired ? "commit" : "unpaired point"),
                    orders[static_cast<std::size_t>(line.order)]));
  }

  std::string titleOf(const Change& change) const {
    const Point& to = line.points[change.to];
    if (line.isOneCommit(change.from, change.to))
      return fmt::format("{} {}{}", to.name, to.title,
                         to.author.empty() ? "" : " (" + to.author + ")");
    const std::uint64_t first = line.points[change.from].position;
    return fmt::format("after {}, up to {}{}", nameOf(change.from), to.name,
                       first > 0 && to.position > first
                           ? " (" + countOf(to.position - first, "commit") + ")"
                           : "");
  }

  std::vector<std::string> cellsOf(const Change& change) const {
    const Series& series = line.series[change.series];
    std::vector cells{caseText(series), shortened(seriesText(*series.measure), 20)};
    if (change.kind == Kind::Failure)
      return {cells[0], cells[1], "works", "fails"};
    for (const double level : change.level)
      cells.push_back(valueText(*series.measure, level));
    cells.push_back(change.logRatio ? changeText(change.logRatio->value) : "");
    if (change.exact) {
      cells.emplace_back("exact");
    } else if (change.logRatio) {
      const auto [low, high] = change.logRatio->interval(stats::tuning::ordinaryLevel);
      cells.push_back(changeText(low) + " to " + changeText(high));
    }
    return cells;
  }

  std::string remarkOf(const Change& change) const {
    std::vector<std::string> parts;
    if (change.kind == Kind::Creep)
      parts.emplace_back("creep: no one step accounts for it");
    if (!change.isRegression && change.status == Status::Unconfirmed && line.isPaired)
      parts.emplace_back("unconfirmed");
    if (change.status == Status::Refuted)
      parts.push_back("by run " + change.run);
    else if (change.undoneAt)
      parts.push_back("undone by " + nameOf(*change.undoneAt));
    if (!change.note.empty())
      parts.push_back(change.note);
    if (change.accepted && !change.accepted->reason.empty())
      parts.push_back("reason: " + change.accepted->reason);
    return fmt::format("{}", fmt::join(parts, "; "));
  }

  std::string groupText(Section section, const Group& group) const {
    std::string text = wrap(
        fmt::format("{}: {}", sectionNames[static_cast<std::size_t>(section)], titleOf(*group[0])));
    const std::string shared = remarkOf(*group[0]);
    const bool isShared =
        std::ranges::all_of(group, [&](const Change* each) { return remarkOf(*each) == shared; });
    if (isShared && !shared.empty())
      text += wrap(shared, 2);
    Table table({"case", "measure", ">before", ">after", ">change", ">95% interval"});
    const std::size_t shown = showAll ? group.size() : std::min(group.size(), rowsShown);
    for (const Change* change : std::span(group).first(shown))
      table.add(cellsOf(*change), isShared ? "" : remarkOf(*change));
    text += indented(table);
    if (shown < group.size())
      text += fmt::format("  and {} more series\n", group.size() - shown);
    if (section == Section::Regressed)
      text += suspectsOf(*group[0]);
    return section == Section::Unconfirmed && line.isPaired ? text + commandsOf(group) : text;
  }

  /// A bisection looks at one case, but its culprit is the likely cause of its neighbours too.
  std::string suspectsOf(const Change& range) const {
    std::set<std::string> names;
    for (const Change& each : line.changes)
      if (each.isRegression && each.status != Status::Refuted && range.from < each.to &&
          each.to <= range.to && line.isOneCommit(each.from, each.to))
        names.insert(nameOf(each.to));
    if (names.empty() || line.isOneCommit(range.from, range.to))
      return "";
    return wrap(fmt::format("Suspected, from changes in this range: {}", fmt::join(names, ", ")),
                2);
  }

  std::string commandsOf(const Group& group) const {
    std::map<std::string, std::set<std::string>> workloadsByVariant;
    for (const Change* change : group)
      workloadsByVariant[line.series[change->series].variant].insert(
          line.series[change->series].workload);
    std::string text = "  To confirm it:\n";
    for (const auto& [variant, workloads] : workloadsByVariant)
      text += commandText(pairingCommand(history, line, group[0]->from, group[0]->to, variant,
                                         workloads.size() == 1 ? *workloads.begin() : ""));
    return text;
  }

  /// Unbroken, so that it can be pasted.
  static std::string commandText(const std::string& command) {
    return "    " + printable(command) + '\n';
  }

  std::string levelTable() const {
    Table table({"case", "measure", ">first", ">last", ">change", ">points"});
    for (const Series& series : line.series)
      for (const std::vector<Level>& levels : series.stretches) {
        const double ratio = levels.back().value / levels.front().value;
        table.add({caseText(series), shortened(seriesText(*series.measure), 26),
                   valueText(*series.measure, levels.front().value),
                   valueText(*series.measure, levels.back().value),
                   levels.size() > 1 && std::isnormal(ratio) && ratio > 0
                       ? changeText(std::log(ratio))
                       : "",
                   std::to_string(levels.size())});
      }
    return table.render();
  }

  std::string gapText(const Gap& gap) const {
    if (gap.workloads.empty())
      return wrap(fmt::format("No pairs connect {} and {}, so a change between them may be missed. "
                              "To close the gap:",
                              nameOf(gap.from), nameOf(gap.to))) +
             commandText(pairingCommand(history, line, gap.from, gap.to, "", ""));
    return wrap(fmt::format("{}: the input or command changed after {}, so its levels start anew.",
                            fmt::join(gap.workloads, ", "), nameOf(gap.from)));
  }

  std::string notesText() const {
    std::string text;
    if (!line.isPaired && !line.series.empty())
      text += wrap(fmt::format("These levels were not measured in pairs, so a change may be the "
                               "machine's, and none is confirmed. Machine: {}.",
                               line.machine));
    const std::size_t shown = showAll ? line.gaps.size() : std::min(line.gaps.size(), itemsShown);
    for (const Gap& gap : std::span(line.gaps).first(shown))
      text += gapText(gap);
    if (shown < line.gaps.size())
      text += fmt::format("Not shown: {}; --all lists them.\n",
                          countOf(line.gaps.size() - shown, "older gap"));
    std::vector<std::string> unbuilt;
    for (const Point& point : line.points)
      if (!point.isBuilt())
        unbuilt.push_back(point.name);
    if (!unbuilt.empty())
      text += wrap(fmt::format("Did not build: {}.", fmt::join(unbuilt, ", ")));
    for (const std::string& note : line.notes)
      text += wrap(note);
    return text;
  }

  const History& history;
  const Line& line;
  bool showAll;
  std::array<std::vector<Group>, sectionNames.size()> sections;
};

} // namespace

std::string historyText(const History& history, bool showAll) {
  std::vector<std::string> parts;
  for (const bool alarms : {true, false})
    for (const Line& line : history.lines)
      if (std::ranges::any_of(line.changes, &Change::alarms) == alarms)
        parts.push_back(LineWriter(history, line, showAll).write());
  if (parts.empty())
    parts.push_back(wrap(fmt::format("No history in {}.", history.store)));
  if (history.alarms())
    parts.emplace_back("`irfarm acknowledge COMMIT --reason TEXT` accepts a regression.\n");
  for (const std::string& note : history.notes)
    parts.push_back(wrap(note));
  return fmt::format("{}", fmt::join(parts, "\n"));
}

} // namespace irfarm::report
