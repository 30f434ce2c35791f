#include "harness/define/generate/shapes/shape.h"
#include "harness/report/html/data.h"
#include "harness/report/html/markup.h"
#include "harness/report/html/pages.h"
#include "harness/report/hunt_report.h"

#include <fmt/ranges.h>

namespace irfarm::html {
namespace {

using hunt::Entry;
using hunt::Hunt;

Markup tableOf(const std::vector<std::string>& headings,
               const std::vector<std::vector<Markup>>& rows) {
  const auto isNumber = [&](std::size_t column) { return headings[column].starts_with('>'); };
  Markup header;
  for (std::size_t column = 0; column < headings.size(); ++column)
    header += tag(isNumber(column) ? "th.number" : "th",
                  {headings[column].substr(isNumber(column) ? 1 : 0)});
  Markup body;
  for (const std::vector<Markup>& row : rows) {
    Markup cells;
    for (std::size_t column = 0; column < row.size(); ++column)
      cells += tag(isNumber(column) ? "td.number" : "td", {row[column]});
    body += tag("tr", {cells});
  }
  return rows.empty()
             ? Markup()
             : tag("div.scroll",
                   {tag("table", {tag("thead", {tag("tr", {header})}), tag("tbody", {body})})});
}

Markup findingsOf(const Hunt& hunt, const std::string& store) {
  std::vector<std::string> headings = report::huntHeadings(hunt);

  std::vector<std::vector<Markup>> rows;
  for (const Entry& entry : hunt.ranked()) {
    const std::vector<std::string> cells = report::huntCells(hunt, entry);
    std::vector<Markup>& row = rows.emplace_back(cells.begin(), cells.end());
    Markup details = commandBlock(report::generateCommand(entry.shape, entry.top().size));
    details += commandBlock(report::nextCommand(hunt, entry, store));
    if (!entry.causes.empty())
      details += logBlock(fmt::format("{}", fmt::join(entry.causes.front().path, "\n")));
    row.push_back(
        folded(entry.causes.empty() ? "None is sure" : entry.causes.front().function, details));
  }
  headings.emplace_back("cause");
  return tableOf(headings, rows);
}

Markup breakagesOf(const Hunt& hunt) {
  std::vector<std::vector<Markup>> rows;
  for (const probe::Breakage& each : hunt.breakages) {
    Markup details = commandBlock(report::generateCommand(each.shape, each.size));
    rows.push_back({each.pass, each.shape, std::to_string(each.size),
                    folded(each.what, details += logBlock(each.log))});
  }
  return tableOf({"pass", "shape", ">size", "ending"}, rows);
}

/// For each pass and structure, the trial that says the most.
Json mapOf(const Hunt& hunt) {
  const std::vector<generate::WordInfo> words = generate::wordsOf(hunt.header.language);
  std::map<std::pair<std::string, std::string>, const hunt::Trial*> worst;
  for (const hunt::Trial& trial : hunt.trials) {
    const generate::Shape shape = generate::parseShape(trial.shape);
    for (const generate::WordInfo& word : words)
      if (word.kind == generate::WordKind::Structure &&
          std::ranges::count(shape.words, word.name) > 0)
        if (const hunt::Trial*& known = worst[{trial.pass, std::string(word.name)}];
            !known || std::pair(trial.outcome, trial.load) > std::pair(known->outcome, known->load))
          known = &trial;
  }
  Json cells = Json::array();
  for (const auto& [key, trial] : worst)
    cells.push_back({{"pass", key.first},
                     {"structure", key.second},
                     {"shape", trial->shape},
                     {"load", compact(trial->load)},
                     {"grows", trial->outcome >= probe::Outcome::Known},
                     {"failed", trial->outcome <= probe::Outcome::Broke}});
  return cells;
}

Json curvesOf(const Hunt& hunt) {
  Json curves = Json::array();
  for (const Entry& entry : hunt.ranked()) {
    Json points = Json::array();
    for (const probe::Point& point : entry.curve)
      points.push_back({point.size, compact(point.idle), compact(point.seconds)});
    curves.push_back({{"pass", entry.pass},
                      {"shape", entry.shape},
                      {"exponent", compact(entry.exponent)},
                      {"points", points}});
  }
  return curves;
}

} // namespace

std::string huntPage(const Hunt& hunt, const std::string& store) {
  const std::string answer = (hunt.isComplete() ? "" : "incomplete: ") + report::huntAnswer(hunt);
  const bool isSlower = std::ranges::any_of(hunt.entries, &Entry::isSlower);
  Markup body = banner(isSlower            ? "regressed"
                       : hunt.isComplete() ? "measured"
                                           : "missing",
                       answer, report::huntSubject(hunt), paragraphs(report::huntNotes(hunt)));
  body += section("Findings", findingsOf(hunt, store));
  body += section("Crashes and hangs", breakagesOf(hunt));
  body += chartsPlace(0);
  return page(answer + " " + report::huntSubject(hunt), body,
              {scriptText({{"curves", curvesOf(hunt)}, {"map", mapOf(hunt)}})}, huntScript);
}

} // namespace irfarm::html
