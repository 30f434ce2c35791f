#include "harness/report/groups.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"
#include "harness/support/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace irfarm::report {

using namespace judge;
using stats::Verdict;

namespace {

constexpr std::size_t doubtsListed = 5;

/// On a busy machine each pass of a pipeline is inconclusive, and they would bury the rest. These
/// are the phases past those of their workload that moved most, unless a note says more of them.
std::set<const Group*> lesserDoubts(std::span<const Group> groups) {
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
  TextReport(const Comparison& comparison, bool showAll)
      : comparison(comparison), groups(groupFindings(comparison)), showAll(showAll),
        isAlone(comparison.basis == Basis::Alone), isGrouped(!showAll && !isAlone) {}

  std::string text() const {
    std::string text = opening();
    if (areBuilt(comparison))
      text += caseTable() + scalingTable() + failureDetails() + nextStep();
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
        wrap(fmt::format("{}: {}{}", upperCase(outcomeText(comparison)), partiesText(comparison),
                         source.empty() ? "" : " (" + source + ")"));
    if (!isAlone)
      text += wrap(tallyText(comparison));
    for (const record::Subject& subject : subjectsOf(comparison)) {
      for (const std::string& line : revisionTexts(subject))
        text += wrap(line);
      text += lastLines(subject.buildLog);
    }
    return text;
  }

  void addRow(Table& table, const Row& row, const std::string& rest = "") const {
    const bool isPlain = isAlone && row.verdict == Verdict::Unchanged;
    table.add({isPlain       ? ""
               : row.verdict ? verdictText(*row.verdict)
                             : "not judged",
               caseText(row), seriesText(*row.series), levelText(row, Base), levelText(row, Head),
               changeText(row.logRatio), isAlone ? "" : intervalText(row),
               row.samples > 0 ? std::to_string(row.samples) : ""},
              remarkText(row, rest));
  }

  std::string caseTable() const {
    Table table({"verdict", "case", "measure", ">" + comparison.base, ">" + comparison.head,
                 ">change", ">95% interval", ">n"});
    std::size_t hidden = 0;
    std::size_t doubts = 0;
    if (isGrouped) {
      const std::set<const Group*> lesser = lesserDoubts(groups);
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
        addRow(table, *row);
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

    std::string text = table.isEmpty() ? "" : '\n' + table.render();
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
        table.add(std::move(cells), row.note);
    }
    std::string text = table.isEmpty() ? "" : '\n' + table.render();
    if (hidden > 0)
      text += fmt::format("Not listed: the unchanged scaling of {}.\n",
                          countOf(hidden, "other measure"));
    return text;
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
  bool showAll;
  bool isAlone;
  bool isGrouped;
};

} // namespace

std::string textReport(const Comparison& comparison, bool showAll) {
  return TextReport(comparison, showAll).text();
}

} // namespace irfarm::report
