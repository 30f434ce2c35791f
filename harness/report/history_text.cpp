#include "harness/base/support/text.h"
#include "harness/report/history_report.h"
#include "harness/report/history_wording.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace irfarm::report {

using namespace history;

namespace {

constexpr std::size_t rowsShown = 8;
constexpr std::size_t itemsShown = 5;

class LineWriter {
public:
  LineWriter(const History& history, const Line& line, Style style)
      : history(history), line(line), style(style), showAll(style.showAll),
        sections(groupChanges(line)) {}

  std::string write() const {
    std::string text = headline();
    for (std::size_t section = 0; section < sections.size(); ++section) {
      const std::vector<ChangeGroup>& groups = sections[section];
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
  const std::string& nameOf(std::uint32_t point) const { return line.points[point].name; }

  std::string headline() const {
    return style.headline(upperCase(answerOf(line, sections)),
                          fmt::format("suite {}, {}", line.suite, extentText(line)));
  }

  std::string titleOf(const Change& change) const {
    const Point& to = line.points[change.to];
    if (line.isOneCommit(change.from, change.to))
      return fmt::format("{} {}{}", to.name, to.title,
                         to.author.empty() ? "" : " (" + to.author + ")");
    const std::string range = rangeText(line, change);
    return fmt::format("after {}, up to {}{}", nameOf(change.from), to.name,
                       range.empty() ? "" : ' ' + range);
  }

  std::vector<std::string> cellsOf(const Change& change) const {
    const Trend& series = line.series[change.series];
    std::vector cells{caseText(series), seriesText(*series.measure)};
    std::ranges::copy(amountTexts(line, change), std::back_inserter(cells));
    return cells;
  }

  std::string groupText(Section section, const ChangeGroup& group) const {
    std::string text =
        style.headline(sectionNames[static_cast<std::size_t>(section)], titleOf(*group[0]));
    const std::string shared = remarkOf(line, *group[0]);
    const bool isShared = std::ranges::all_of(
        group, [&](const Change* each) { return remarkOf(line, *each) == shared; });
    if (isShared && !shared.empty())
      text += style.paragraph(shared, 2);
    Table table({"case", "measure", ">before", ">after", ">change", ">95% interval"});
    const std::size_t shown = showAll ? group.size() : std::min(group.size(), rowsShown);
    for (const Change* change : std::span(group).first(shown))
      table.add(cellsOf(*change), isShared ? "" : remarkOf(line, *change));
    text += table.render(2, style);
    if (shown < group.size())
      text += style.paragraph(fmt::format("and {} more series", group.size() - shown), 2);
    if (section == Section::Regressed)
      if (const std::string suspects = suspectsText(line, *group[0]); !suspects.empty())
        text += style.paragraph(suspects, 2);
    return section == Section::Unconfirmed && line.isPaired ? text + commandsOf(group) : text;
  }

  std::string commandsOf(const ChangeGroup& group) const {
    std::map<std::string, std::set<std::string>> workloadsByVariant;
    for (const Change* change : group)
      workloadsByVariant[line.series[change->series].variant].insert(
          line.series[change->series].workload);
    std::string text = style.paragraph("To confirm it:", 2);
    for (const auto& [variant, workloads] : workloadsByVariant)
      text += commandText(pairingCommand(history, line, group[0]->from, group[0]->to, variant,
                                         workloads.size() == 1 ? *workloads.begin() : ""));
    return text;
  }

  std::string commandText(const std::string& command) const { return style.command(command, 4); }

  std::string levelTable() const {
    Table table({"case", "measure", ">first", ">last", ">change", ">points"});
    for (const Trend& series : line.series)
      for (const std::vector<Level>& levels : series.stretches) {
        const double ratio = levels.back().value / levels.front().value;
        table.add({caseText(series), seriesText(*series.measure),
                   valueText(*series.measure, levels.front().value),
                   valueText(*series.measure, levels.back().value),
                   levels.size() > 1 && std::isnormal(ratio) && ratio > 0
                       ? changeText(std::log(ratio))
                       : "",
                   std::to_string(levels.size())});
      }
    return table.render(0, style);
  }

  std::string notesText() const {
    std::string text;
    const std::size_t shown = showAll ? line.gaps.size() : std::min(line.gaps.size(), itemsShown);
    for (const Gap& gap : std::span(line.gaps).first(shown)) {
      text += style.paragraph(gapText(line, gap));
      if (gap.workloads.empty())
        text += commandText(pairingCommand(history, line, gap.from, gap.to, "", ""));
    }
    if (shown < line.gaps.size())
      text += fmt::format("Not shown: {}; --all lists them.\n",
                          countOf(line.gaps.size() - shown, "older gap"));
    for (const std::string& note : notesOf(line))
      text += style.paragraph(note);
    return text;
  }

  const History& history;
  const Line& line;
  Style style;
  bool showAll;
  Sections sections;
};

} // namespace

std::string historyText(const History& history, Style style) {
  std::vector<std::string> parts;
  for (const bool alarms : {true, false})
    for (const Line& line : history.lines)
      if (std::ranges::any_of(line.changes, &Change::alarms) == alarms)
        parts.push_back(LineWriter(history, line, style).write());
  if (parts.empty())
    parts.push_back(style.paragraph(fmt::format("No history in {}.", history.store)));
  if (history.alarms())
    parts.emplace_back("`irfarm acknowledge COMMIT --reason TEXT` accepts a regression, and A..B "
                       "one over a range.\n");
  for (const std::string& note : history.notes)
    parts.push_back(style.paragraph(note));
  return fmt::format("{}", fmt::join(parts, "\n"));
}

} // namespace irfarm::report
