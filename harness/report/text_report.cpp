#include "harness/base/support/text.h"
#include "harness/report/causes.h"
#include "harness/report/columns.h"
#include "harness/report/groups.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace irfarm::report {

using namespace judge;
using stats::Verdict;

namespace {

constexpr std::size_t doubtsListed = 5;

/// On a busy machine each pass of a pipeline is inconclusive, and they would bury the rest. These
/// are the phases past those of their workload that moved most, unless a note says more of them.
std::set<const Group*> lesserInconclusive(std::span<const Group> groups) {
  std::map<std::string, std::multimap<double, const Group*>> byWorkload;
  for (const Group& group : groups)
    if (group.verdict == Verdict::Inconclusive && group.series->unit == "s" &&
        !isTotal(*group.series) && group.lead->note.empty())
      byWorkload[group.workload].emplace(
          -std::abs(group.lead->level[Head] - group.lead->level[Base]), &group);
  std::set<const Group*> lesser;
  for (const auto& [workload, doubts] : byWorkload) {
    std::size_t place = 0;
    for (const auto& [amount, group] : doubts)
      if (++place > doubtsListed)
        lesser.insert(group);
  }
  return lesser;
}

class TextReport {
public:
  TextReport(const Comparison& comparison, Style style)
      : comparison(comparison), groups(groupFindings(comparison)), style(style),
        showAll(style.showAll), isAlone(comparison.basis == Basis::Alone),
        isGrouped(!showAll && !isAlone) {}

  std::string text() const {
    std::string text = opening();
    if (areBuilt(comparison))
      text += caseTable() + scalingTable() + hotPath() + failureDetails() + nextStep();
    const std::vector<std::string> notes = notesOf(comparison);
    if (!notes.empty())
      text += '\n';
    for (const std::string& note : notes)
      text += wrap(note);
    return text;
  }

private:
  std::string opening() const {
    const std::string source = sourceText(comparison);
    std::string text =
        style.headline(upperCase(outcomeText(comparison)),
                       subjectsText(comparison) + (source.empty() ? "" : " (" + source + ")"));
    if (const std::string moved = movedText(comparison); !moved.empty())
      text += wrap(moved);
    if (!isAlone)
      text += wrap(tallyText(comparison));
    for (const model::Subject& subject : subjectsOf(comparison)) {
      for (const std::string& line : revisionTexts(subject))
        text += wrap(line);
      text += lastLines(subject.buildLog);
    }
    return text;
  }

  void addRow(Table& table, const Row& row, const std::string& rest = "") const {
    table.add(shown.cellsOf(row), remarkText(row, rest));
  }

  std::string caseTable() const {
    std::vector<std::string> headings = shown.headings;
    for (std::size_t index = 0; index < headings.size(); ++index)
      headings[index].insert(0, shown.all[index]->isNumber ? ">" : "");
    Table table(headings);
    if (showAll)
      for (const Row& total : comparison.totals)
        addRow(table, total);
    else
      for (const Row* total : leadingTotals(comparison))
        addRow(table, *total, causesText(comparison, *total));
    std::size_t hidden = 0;
    std::size_t doubts = 0;
    if (isGrouped) {
      const std::set<const Group*> lesser = lesserInconclusive(groups);
      for (const Group& group : groups)
        if (group.verdict == Verdict::Unchanged && !isTotal(*group.series))
          hidden += group.rows.size();
        else if (lesser.contains(&group))
          doubts += group.rows.size();
        else if (group.lead)
          addRow(table, *group.lead, restText(group));
    } else {
      std::multimap<Verdict, const Row*> byVerdict;
      for (const Row& row : comparison.rows)
        byVerdict.emplace(*row.verdict, &row);
      for (const auto& [verdict, row] : byVerdict)
        addRow(table, *row, verdict == Verdict::Regressed ? causesText(row->explanation) : "");
    }
    if (showAll) {
      for (const Row& row : comparison.unjudged)
        addRow(table, row);
    } else {
      const std::vector<const Row*> oneSided = oneSidedRows(comparison);
      for (const Row* row : oneSided)
        addRow(table, *row);
      hidden += comparison.unjudged.size() - oneSided.size();
    }

    std::string text = table.isEmpty() ? "" : '\n' + table.render(0, style);
    std::vector<std::string> rest;
    if (doubts > 0)
      rest.push_back(fmt::format("{} inconclusive that moved less", doubts));
    if (hidden > 0)
      rest.push_back(countOf(hidden, "other measure") + ", unchanged or not judged");
    if (!rest.empty())
      text += wrap(fmt::format(
          "Not listed: {}.{}", fmt::join(rest, ", and "),
          comparison.runs[Head].empty() ? "" : " `irfarm compare --all` has every row."));
    return text;
  }

  std::string scalingTable() const {
    std::set<const ScalingRow*> told;
    for (const Group& group : groups)
      if (isGrouped && group.lead)
        told.insert(group.scaling);
    Table table({"scaling", "workload", "measure", ">" + comparison.base, ">" + comparison.head,
                 ">95% interval", "growth"});
    std::size_t hidden = 0;
    for (const ScalingRow& row : comparison.scaling) {
      std::vector cells{isAlone ? "" : verdictText(row.verdict), row.workload,
                        seriesText(*row.series)};
      if (showAll || showsGrowth(row))
        cells.insert(cells.end(), {exponentText(row.baseExponent), exponentText(row.headExponent),
                                   riseText(row), row.superlinear ? "worse than linear" : ""});
      if (!showAll && row.verdict == Verdict::Unchanged && !row.superlinear &&
          !isTotal(*row.series))
        ++hidden;
      else if (!told.contains(&row))
        table.add(std::move(cells),
                  std::string(trim(causesText(row.explanation) + " " + row.note)));
    }
    std::string text = table.isEmpty() ? "" : '\n' + table.render(0, style);
    if (hidden > 0)
      text += fmt::format("Not listed: the unchanged scaling of {}.\n",
                          countOf(hidden, "other measure"));
    return text;
  }

  /// Of the first cause, and only near it, since a compiler's stacks are deep.
  std::string hotPath() const {
    constexpr std::ptrdiff_t around = 4;
    for (const auto& [what, explanation] : explanationsIn(comparison, false))
      if (!explanation->causes.empty()) {
        const std::vector<std::string>& path = explanation->causes.front().path;
        const auto own = std::ranges::find(path, explanation->causes.front().function);
        const auto first = own - std::min(around, own - path.begin());
        return '\n' +
               wrap(fmt::format("Hot path of {}: {}{}", explanation->tree->label,
                                first == path.begin() ? "" : "… > ",
                                fmt::join(first, own + std::min(around, path.end() - own), " > ")));
      }
    return "";
  }

  std::string failureDetails() const {
    std::string text;
    for (const Group& group : groups)
      for (const Row* row : group.rows)
        if (showAll || row == group.lead)
          for (const SubjectFailure& failure : row->failures) {
            text += '\n' + wrap(failureText(*row, failure)) + lastLines(failure.detail.errorTail);
            if (!failure.detail.reproduce.empty())
              text += "  To reproduce:\n" + wrapCommand(failure.detail.reproduce, 4);
          }
    return text;
  }

  std::string nextStep() const {
    const auto slower = std::ranges::find_if(groups, [](const Group& group) {
      return group.verdict == Verdict::Regressed && !group.isBroken();
    });
    const std::string command = slower == groups.end() ? "" : reproduceCommand(comparison, *slower);
    return command.empty() ? "" : "\nTo measure the worst again:\n" + wrapCommand(command, 4);
  }

  const Comparison& comparison;
  std::vector<Group> groups;
  Style style;
  bool showAll;
  ShownColumns shown{comparison};
  bool isAlone;
  bool isGrouped;
};

} // namespace

std::string textReport(const Comparison& comparison, Style style) {
  return style.isMarkdown ? markdownReport(comparison) : TextReport(comparison, style).text();
}

} // namespace irfarm::report
