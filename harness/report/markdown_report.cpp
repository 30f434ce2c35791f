#include "harness/base/support/text.h"
#include "harness/report/causes.h"
#include "harness/report/columns.h"
#include "harness/report/groups.h"
#include "harness/report/markdown.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"
#include "harness/report/terminal.h"
#include "harness/report/wording.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace irfarm::report {

using namespace judge;
using namespace markdown;
using stats::Verdict;

namespace {

/// GitHub refuses a comment of over 65,536 characters. The rest is for the opening and the counts.
constexpr std::size_t findingBytes = 48'000;
constexpr std::size_t noteBytes = 4'000;
constexpr std::size_t openRows = 20;

/// The first cell is the verdict.
std::string tableRow(std::vector<std::string> cells, const std::string& note, bool isBad) {
  cells.push_back(note);
  std::ranges::transform(cells, cells.begin(), prose);
  if (isBad)
    cells.front() = "**" + cells.front() + "**";
  return markdown::tableRow(cells);
}

std::string rowOf(const Row& row, const ShownColumns& shown, const std::string& rest) {
  return tableRow(shown.cellsOf(row), remarkText(row, rest),
                  row.verdict && *row.verdict < Verdict::Inconclusive);
}

std::string rowOf(const ScalingRow& row, const ShownColumns& shown) {
  return tableRow(shown.cellsOf(row),
                  std::string(trim((row.superlinear ? "worse than linear" : row.note) + " " +
                                   causesText(row.explanation))),
                  row.verdict < Verdict::Inconclusive);
}

std::string tableHead(const ShownColumns& shown) {
  std::string rule = "|";
  for (const Column* column : shown.all)
    rule += column->isNumber ? "--:|" : "---|";
  return tableRow(shown.headings, "notes", false) + rule + "---|\n";
}

std::string folded(const std::string& title, const std::string& content) {
  return content.empty()
             ? ""
             : fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", title, content);
}

/// What the table has no room for.
std::string logsOf(const Group& group) {
  std::string text;
  if (group.lead)
    for (const SubjectFailure& failure : group.lead->failures)
      if (!failure.detail.errorTail.empty())
        text +=
            paragraph(fmt::format("The log of {} on {}:", failure.subject, group.lead->label())) +
            block(lastLines(withoutLocalPaths(failure.detail.errorTail)), "text");
  return text;
}

/// One command measures all the series of a case, so `commands` keeps those that were given.
std::string commandOf(const Comparison& comparison, const Group& group,
                      std::set<std::string>& commands) {
  const std::string command = reproduceCommand(comparison, group);
  return group.verdict <= Verdict::Failed && !command.empty() && commands.insert(command).second
             ? block(wrapCommand(withoutLocalPaths(command), 0), "sh")
             : "";
}

struct Item {
  std::string row;
  bool isNews = false;
  std::string details;
};

/// The findings, and then what else explains the verdict.
std::vector<Item> itemsOf(const Comparison& comparison) {
  const ShownColumns shown(comparison);
  std::vector<Item> items;
  std::set<std::string> commands;
  for (const Row* total : leadingTotals(comparison))
    items.push_back(
        {rowOf(*total, shown, causesText(comparison, *total)), true,
         commandOf(comparison,
                   {.verdict = *total->verdict, .workload = total->workload, .lead = total},
                   commands)});
  for (const Group& group : groupFindings(comparison))
    if (group.verdict != Verdict::Unchanged || isTotal(*group.series))
      items.push_back(
          {group.lead ? rowOf(*group.lead, shown, restText(group)) : rowOf(*group.scaling, shown),
           comparison.basis == Basis::Alone || stats::isChange(group.verdict) || group.isBroken(),
           logsOf(group) + commandOf(comparison, group, commands)});
  for (const ScalingRow& row : comparison.scaling)
    if (!stats::isChange(row.verdict) && (row.superlinear || row.verdict == Verdict::Inconclusive))
      items.push_back({rowOf(row, shown), row.superlinear});
  for (const Row* row : oneSidedRows(comparison))
    items.push_back({rowOf(*row, shown, "")});
  return items;
}

std::string findings(const Comparison& comparison) {
  std::string open;
  std::string more;
  std::string details;
  const auto fits = [&](const std::string& text) {
    return open.size() + more.size() + details.size() + text.size() <= findingBytes;
  };
  std::size_t shown = 0;
  std::size_t left = 0;
  for (const Item& item : itemsOf(comparison)) {
    if (left > 0 || !fits(item.row)) {
      ++left;
      continue;
    }
    (item.isNews && ++shown <= openRows ? open : more) += item.row;
    if (details.size() + item.details.size() <= findingBytes / 3 && fits(item.details))
      details += item.details;
  }
  const auto table = [&](const std::string& rows) {
    return rows.empty() ? "" : tableHead(ShownColumns(comparison)) + rows + '\n';
  };
  std::string text = table(open) +
                     folded(open.empty() ? "Measures" : "Other measures", table(more)) +
                     folded("Logs and commands", details);
  if (left > 0)
    text += fmt::format("Left out for length: {}. `--format html` has them.\n\n",
                        countOf(left, "finding"));
  return text;
}

} // namespace

std::string markdownReport(const Comparison& comparison) {
  std::string text = fmt::format("### {}: {}\n\n", capitalised(outcomeText(comparison)),
                                 prose(subjectsText(comparison)));
  if (const std::string moved = movedText(comparison); !moved.empty())
    text += paragraph(moved);
  if (comparison.basis != Basis::Alone)
    text += paragraph(tallyText(comparison));
  for (const model::Subject& subject : subjectsOf(comparison)) {
    for (const std::string& line : revisionTexts(subject))
      text += paragraph(line);
    if (!subject.buildLog.empty())
      text += block(lastLines(withoutLocalPaths(subject.buildLog)), "text");
  }
  if (areBuilt(comparison))
    text += findings(comparison);
  std::string notes;
  for (const std::string& note : notesOf(comparison))
    if (notes.size() < noteBytes)
      notes += paragraph(note);
  const std::string source = sourceText(comparison);
  return text + notes +
         fmt::format("<sub>irfarm{}</sub>\n", source.empty() ? "" : ", " + prose(source));
}

} // namespace irfarm::report
