#include "harness/report/groups.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"
#include "harness/stats/tuning.h"
#include "harness/support/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::report {

using namespace judge;
using stats::Verdict;

namespace {

bool isOneSided(const Row& row) {
  const auto [base, head] = row.level;
  const bool isBrief = row.series->precision == record::Precision::Timer &&
                       std::fmax(base, head) < stats::tuning::shortestPhaseSeconds;
  return (std::isnan(base) || std::isnan(head)) && !isBrief;
}

class TextReport {
public:
  TextReport(const Comparison& comparison, bool showAll)
      : comparison(comparison), groups(groupFindings(comparison)), showAll(showAll),
        isAlone(comparison.basis == Basis::Alone), isGrouped(!showAll && !isAlone) {}

  std::string text() const {
    std::string text = opening();
    if (!std::ranges::all_of(comparison.subjects, &record::Subject::isBuilt))
      return text;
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
    std::string outcome = outcomeText(comparison);
    std::ranges::transform(outcome, outcome.begin(),
                           [](char letter) { return std::toupper(letter); });
    const std::string source = sourceText(comparison);
    std::string text = wrap(fmt::format("{}: {}{}", outcome, partiesText(comparison),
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
    std::string remark = remarkText(row);
    if (!remark.empty() && !rest.empty())
      remark += ". ";
    table.add({isPlain       ? ""
               : row.verdict ? verdictText(*row.verdict)
                             : "not judged",
               caseText(row), seriesText(*row.series), levelText(row, Base), levelText(row, Head),
               row.logRatio ? changeText(row.logRatio->value) : "",
               isAlone ? "" : intervalText(row),
               row.samples > 0 ? std::to_string(row.samples) : ""},
              remark + rest);
  }

  std::string caseTable() const {
    Table table({"verdict", "case", "measure", ">" + comparison.base, ">" + comparison.head,
                 ">change", ">95% interval", ">n"});
    std::size_t hidden = 0;
    if (isGrouped) {
      for (const Group& group : groups)
        if (group.verdict == Verdict::Unchanged && !isTotal(*group.series))
          hidden += group.rows.size();
        else if (group.lead)
          addRow(table, *group.lead, restText(group));
    } else {
      std::multimap<Verdict, const Row*> byVerdict;
      for (const Row& row : comparison.rows)
        byVerdict.emplace(*row.verdict, &row);
      for (const auto& [verdict, row] : byVerdict)
        addRow(table, *row);
    }
    // A series that came or went is worth one row, unless it is too short to matter.
    std::set<std::pair<std::string, const record::Series*>> oneSided;
    for (const Row& row : comparison.unjudged)
      if (showAll || (isOneSided(row) && oneSided.emplace(row.workload, row.series).second))
        addRow(table, row);
      else
        ++hidden;

    std::string text = table.isEmpty() ? "" : '\n' + table.render();
    if (hidden > 0)
      text += wrap(fmt::format(
          "Not listed: {}, unchanged or not judged.{}", countOf(hidden, "other measure"),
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
      if (!showAll && row.verdict == Verdict::Unchanged && !row.superlinear &&
          !isTotal(*row.series))
        ++hidden;
      else if (row.tooSmall && !row.superlinear && !showAll)
        table.add({isAlone ? "" : verdictText(row.verdict), row.workload, seriesText(*row.series)}, row.note);
      else if (!told.contains(&row))
        table.add({isAlone ? "" : verdictText(row.verdict), row.workload, seriesText(*row.series),
                   exponentText(row.baseExponent), exponentText(row.headExponent), riseText(row),
                   row.superlinear ? "worse than linear" : ""},
                  row.note);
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
      return group.verdict == Verdict::Regressed && (!group.lead || group.lead->failures.empty());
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
