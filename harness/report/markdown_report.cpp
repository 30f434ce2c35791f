#include "harness/report/groups.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"
#include "harness/report/terminal.h"
#include "harness/report/wording.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace irfarm::report {

using namespace judge;
using stats::Verdict;

namespace {

/// GitHub refuses a comment of over 65,536 characters. The rest is for the opening and the counts.
constexpr std::size_t findingBytes = 48'000;
constexpr std::size_t noteBytes = 4'000;
constexpr std::size_t longestText = 500;
constexpr std::size_t openRows = 20;

/// Longer than any run of backticks in `text`.
std::string fenceFor(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  std::string fence(least, '`');
  return fence;
}

bool isPlainWord(std::string_view word) {
  word = word.substr(0, word.find_last_not_of(".,;:") + 1);
  const auto isPlain = [](unsigned char letter) {
    return letter >= 0x80 || std::isalnum(letter) != 0 ||
           std::string_view(".,%+-()'^").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return std::ranges::all_of(word, isPlain) && word.find("www.") == std::string_view::npos &&
         word.find("GH-") == std::string_view::npos;
}

/// Text that stays text. A word that could be markup, a link or a mention becomes code, since a
/// backslash does not stop the last two.
std::string prose(std::string_view text) {
  const std::vector<std::string> pieces = breakLines(text, longestText);
  std::vector<std::string> words;
  for (const std::string_view word : split(pieces.front(), ' ')) {
    const std::string fence = fenceFor(word, 1);
    words.push_back(isPlainWord(word)
                        ? std::string(word)
                        : fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", word));
  }
  return fmt::format("{}{}", fmt::join(words, " "), pieces.size() > 1 ? " …" : "");
}

/// Its start could otherwise open a list, or indented code.
std::string paragraph(std::string_view text) {
  std::string safe = prose(trim(text));
  const std::size_t at = safe.find_first_not_of("0123456789");
  if (at != std::string::npos &&
      std::string_view(at == 0 ? "+-" : ".)").find(safe[at]) != std::string_view::npos)
    safe.insert(at, "\\");
  return safe + "\n\n";
}

std::string block(const std::string& lines, std::string_view language) {
  return fmt::format("{0}{1}\n{2}{0}\n\n", fenceFor(lines, 3), language, lines);
}

std::string tableRow(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells)
    line += fmt::format(" {} |", fmt::join(split(cell, '|'), "\\|"));
  return line + '\n';
}

std::string tableRow(const std::string& verdict, bool isBad, std::vector<std::string> cells) {
  std::ranges::transform(cells, cells.begin(), prose);
  cells.insert(cells.begin(), isBad ? "**" + verdict + "**" : verdict);
  return tableRow(cells);
}

std::string rowOf(const Row& row, Basis basis, const std::string& rest) {
  return tableRow(row.verdict ? verdictText(*row.verdict, basis) : "not judged",
                  row.verdict && *row.verdict < Verdict::Inconclusive,
                  {caseText(row), seriesText(*row.series), levelText(row, Base),
                   levelText(row, Head), changeText(row.logRatio),
                   basis == Basis::Alone ? "" : intervalText(row), remarkText(row, rest)});
}

std::string rowOf(const ScalingRow& row, Basis basis) {
  const ScalingRow shown = showsGrowth(row) ? row : ScalingRow();
  return tableRow(verdictText(row.verdict, basis), row.verdict < Verdict::Inconclusive,
                  {row.workload, "growth of " + seriesText(*row.series),
                   exponentText(shown.baseExponent), exponentText(shown.headExponent), "",
                   riseText(shown), row.superlinear ? "worse than linear" : row.note});
}

std::string folded(const std::string& title, const std::string& content) {
  return content.empty()
             ? ""
             : fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", title, content);
}

/// One command measures all the series of a case, so `commands` keeps those that were given.
std::string detailsOf(const Comparison& comparison, const Group& group,
                      std::set<std::string>& commands) {
  std::string text;
  if (group.lead)
    for (const SubjectFailure& failure : group.lead->failures) {
      text += paragraph(failureText(*group.lead, failure));
      if (!failure.detail.errorTail.empty())
        text += block(lastLines(failure.detail.errorTail), "text");
      if (!failure.detail.reproduce.empty())
        text += block(wrapCommand(failure.detail.reproduce, 0), "sh");
    }
  const std::string command = reproduceCommand(comparison, group);
  if (text.empty() && group.verdict == Verdict::Regressed && !command.empty() &&
      commands.insert(command).second)
    text = paragraph(groupText(group)) + block(wrapCommand(command, 0), "sh");
  return text;
}

struct Entry {
  std::string row;
  bool isNews = false;
  std::string details;
};

/// The findings, and then what else explains the verdict.
std::vector<Entry> entriesOf(const Comparison& comparison) {
  const Basis basis = comparison.basis;
  std::vector<Entry> entries;
  std::set<std::string> commands;
  for (const Group& group : groupFindings(comparison))
    if (group.verdict != Verdict::Unchanged || isTotal(*group.series))
      entries.push_back(
          {group.lead ? rowOf(*group.lead, basis, restText(group)) : rowOf(*group.scaling, basis),
           basis == Basis::Alone || stats::isChange(group.verdict) || group.isBroken(),
           detailsOf(comparison, group, commands)});
  for (const ScalingRow& row : comparison.scaling)
    if (!stats::isChange(row.verdict) && (row.superlinear || row.verdict == Verdict::Inconclusive))
      entries.push_back({rowOf(row, basis), row.superlinear});
  for (const Row* row : oneSidedRows(comparison))
    entries.push_back({rowOf(*row, basis, "")});
  return entries;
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
  for (const Entry& entry : entriesOf(comparison)) {
    if (left > 0 || !fits(entry.row)) {
      ++left;
      continue;
    }
    (entry.isNews && ++shown <= openRows ? open : more) += entry.row;
    if (details.size() + entry.details.size() <= findingBytes / 3 && fits(entry.details))
      details += entry.details;
  }
  const auto table = [&](const std::string& rows) {
    return rows.empty() ? ""
                        : tableRow({"Verdict", "Case", "Measure", prose(comparison.base),
                                    prose(comparison.head), "Change", "95% interval", "Notes"}) +
                              "|---|---|---|--:|--:|--:|--:|---|\n" + rows + '\n';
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
                                 prose(partiesText(comparison)));
  if (comparison.basis != Basis::Alone)
    text += paragraph(tallyText(comparison));
  for (const record::Subject& subject : subjectsOf(comparison)) {
    for (const std::string& line : revisionTexts(subject))
      text += paragraph(line);
    if (!subject.buildLog.empty())
      text += block(lastLines(subject.buildLog), "text");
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
