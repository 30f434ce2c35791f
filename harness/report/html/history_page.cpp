#include "harness/base/support/text.h"
#include "harness/inquire/history/ancestry.h"
#include "harness/report/history_wording.h"
#include "harness/report/html/history_data.h"
#include "harness/report/html/pages.h"
#include "harness/report/wording.h"

#include <fmt/format.h>

namespace irfarm::html {

using namespace history;
using namespace report;

namespace {

constexpr std::size_t groupsOpen = 6;
/// The rest are left to the script's table, so that a long history opens quickly.
constexpr std::size_t groupsWritten = 100;
constexpr std::size_t rowsWritten = 4;

std::string toneOf(const Sections& sections) {
  if (!sections[static_cast<std::size_t>(Section::Regressed)].empty())
    return "regressed";
  return sections[static_cast<std::size_t>(Section::Unconfirmed)].empty() ? "unchanged"
                                                                          : "unconfirmed";
}

class LineWriter {
public:
  LineWriter(const History& history, const Line& line, const CommitLinks& links)
      : history(history), line(line), links(links), sections(groupChanges(line)) {}

  Markup overview() const {
    std::vector<std::string> counts;
    for (std::size_t index = 0; index < sections.size(); ++index)
      if (!sections[index].empty())
        counts.push_back(fmt::format("{} {}", sections[index].size(), sectionNames[index]));
    Markup all = tag("p.lead",
                     {counts.empty() ? "No change point was found."
                                     : fmt::format("Change points: {}.", fmt::join(counts, ", "))});
    return all += tag("p.quiet", {extentText(line) + '.'});
  }

  Markup details(std::size_t index) const {
    return tag("div.line", {section("Change points", changePoints()), section("Notes", notes()),
                            chartsPlace(index)});
  }

  std::string tone() const { return toneOf(sections); }
  std::string answer() const { return answerOf(line, sections); }

private:
  Markup nameOf(std::uint32_t index) const {
    const Point& point = line.points[index];
    return line.isPaired || line.order == Order::Git ? links.hashOf(point.commit)
                                                     : tag("code", {point.name});
  }

  Markup whereOf(const Change& change) const {
    const Point& to = line.points[change.to];
    if (line.isOneCommit(change.from, change.to))
      return links.describe(to.commit, to.title, to.author);
    return tag("span.commit", {"after", nameOf(change.from), "up to", nameOf(change.to),
                               tag("span.quiet", {rangeText(line, change)})});
  }

  Markup tableOf(const ChangeGroup& group) const {
    Markup header;
    for (const char* title : {"Case", "Measure"})
      header += tag("th", {title});
    for (const char* title : {"Before", "After", "Change", "95% interval"})
      header += tag("th.number", {title});
    Markup rows;
    for (const Change* change : std::span(group).first(std::min(group.size(), rowsWritten))) {
      const Trend& series = line.series[change->series];
      Markup cells = tag("td", {caseText(series)});
      cells += tag("td", {seriesText(*series.measure), tag("small", {remarkOf(line, *change)})});
      for (const std::string& text : amountTexts(line, *change))
        cells += tag("td.number", {text});
      rows += tag("tr", {cells});
    }
    const Markup rest =
        group.size() > rowsWritten
            ? tag("small", {fmt::format("And {} more series.", group.size() - rowsWritten)})
            : Markup();
    return tag("div.scroll",
               {tag("table", {tag("thead", {tag("tr", {header})}), tag("tbody", {rows})}), rest});
  }

  Markup cardOf(const char* verdict, const ChangeGroup& group) const {
    const Change& lead = *group.front();
    Markup card = tag("h3", {badge(verdict), whereOf(lead)});
    card += tableOf(group);
    if (lead.isRegression)
      card += paragraphs({suspectsText(line, lead)});
    card += commandBlock(commandOf(history, line, lead));
    return tag("article.card", {card},
               {{"data-change", std::to_string(&lead - line.changes.data())}});
  }

  /// Only the worst kind that there is starts open.
  Markup changePoints() const {
    Markup all;
    for (std::size_t kind = 0; kind < sections.size(); ++kind) {
      const std::vector<ChangeGroup>& groups = sections[kind];
      const std::size_t open = all.empty() && Section(kind) != Section::Refuted
                                   ? std::min(groups.size(), groupsOpen)
                                   : 0;
      Markup rest;
      for (std::size_t index = 0; index < std::min(groups.size(), groupsWritten); ++index)
        (index < open ? all : rest) += cardOf(sectionNames[kind], groups[index]);
      if (groups.size() > groupsWritten)
        rest += tag("p.quiet", {fmt::format("And {} older, which the table of all changes has.",
                                            groups.size() - groupsWritten)});
      all += folded(
          fmt::format("{}{} {}", groups.size() - open, open > 0 ? " more" : "", sectionNames[kind]),
          rest);
    }
    return all;
  }

  Markup notes() const {
    Markup all = paragraphs(notesOf(line));
    if (tone() == "regressed")
      all += tag(
          "p", {tag("code", {"irfarm acknowledge COMMIT --reason TEXT"}), "accepts a regression."});
    Markup gaps;
    for (const Gap& gap : line.gaps) {
      gaps += paragraphs({gapText(line, gap)});
      if (gap.workloads.empty())
        gaps += commandBlock(pairingCommand(history, line, gap.from, gap.to, "", ""));
    }
    return all += folded(countOf(line.gaps.size(), "gap"), gaps);
  }

  const History& history;
  const Line& line;
  const CommitLinks& links;
  Sections sections;
};

} // namespace

std::string historyPage(const History& history) {
  std::multimap<int, const Line*> worstFirst;
  for (const Line& line : history.lines) {
    const std::string tone = toneOf(groupChanges(line));
    worstFirst.emplace(tone == "regressed" ? 0 : tone == "unconfirmed" ? 1 : 2, &line);
  }
  std::string title = "no history";
  Markup body;
  std::vector<std::string> data;
  for (const auto& [rank, line] : worstFirst) {
    const CommitLinks links(repositoryAt(line->repository));
    const LineWriter writer(history, *line, links);
    const std::string subject = "history of " + line->suite;
    Markup overview = writer.overview();
    if (data.empty()) {
      title = writer.answer() + ": " + subject;
      if (history.lines.size() > 1)
        overview += tag("p.quiet", {countOf(history.lines.size() - 1, "other line"),
                                    "of history below, the worst first."});
      body +=
          banner(writer.tone(), writer.answer(), subject, overview += paragraphs(history.notes));
    } else {
      body += tag("header.part", {tag("h2", {subject + ':', writer.answer()}), overview});
    }
    body += writer.details(data.size());
    data.push_back(dataOf(history, *line, links));
  }
  if (data.empty()) {
    Markup overview = tag("p.lead", {"Each finished run or night adds to it."});
    body = banner("inconclusive", title, "the store has nothing to show yet",
                  overview += paragraphs(history.notes));
  }
  return page(title, body, data, historyScript);
}

} // namespace irfarm::html
