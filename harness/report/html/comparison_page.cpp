#include "harness/base/support/text.h"
#include "harness/inquire/history/ancestry.h"
#include "harness/report/causes.h"
#include "harness/report/html/comparison_parts.h"
#include "harness/report/html/pages.h"
#include "harness/report/summary.h"
#include "harness/report/wording.h"

#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace irfarm::html {

using namespace judge;
using namespace report;
using stats::Verdict;

namespace {

constexpr std::size_t findingsOpen = 10;
/// More than these of a kind are left to the script's table, so that a large page opens quickly.
constexpr std::size_t findingsWritten = 200;
constexpr std::size_t workloadsNamed = 6;

std::string leadOf(const Comparison& comparison, std::span<const Group> groups) {
  const Verdict verdict = comparison.verdict();
  if (comparison.basis == Basis::Alone && verdict >= Verdict::Inconclusive)
    return "One subject was measured, so there is nothing to compare it with.";
  if (verdict == Verdict::Unchanged)
    return "Nothing changed by more than its threshold.";
  std::vector<std::string> names;
  std::set<std::string> seen;
  const auto note = [&](auto&& items) {
    for (const auto& item : items)
      if (item.verdict == verdict && seen.insert(item.workload).second &&
          names.size() < workloadsNamed)
        names.push_back(item.workload);
  };
  note(groups);
  note(comparison.scaling);
  note(comparison.totals |
       std::views::filter([](const Row& row) { return !row.workload.empty() && counts(row); }));
  if (seen.empty())
    return "The whole suite's total " + verdictText(verdict) + ", though no case did alone.";
  if (seen.size() > names.size())
    names.push_back(fmt::format("and {} more", seen.size() - names.size()));
  constexpr std::array openings{"Regressions in", "Failures in", "Cases are missing from",
                                "No regression was shown, but one is not ruled out in",
                                "Nothing regressed. Improvements in"};
  return fmt::format("{} {}: {}.", openings.at(static_cast<std::size_t>(verdict)),
                     countOf(seen.size(), "workload"), fmt::join(names, ", "));
}

Markup stacked(std::string_view selector, const std::string& main, const std::string& aside) {
  return tag(selector, {tag("b", {main}), tag("small", {aside})});
}

Markup summaryOf(const Comparison& comparison, const Group& group) {
  const Row* row = group.lead;
  const ScalingRow* growth = group.scaling;
  const std::string exponents =
      growth ? exponentText(growth->baseExponent) + " → " + exponentText(growth->headExponent) : "";
  Markup cells = badge(verdictText(group.verdict));
  if (!row) {
    cells += stacked("span.where", group.workload, "growth of " + seriesText(*group.series));
    cells += stacked("span.amount", "growth", exponents);
    cells += stacked("span.sure", riseText(*growth), "95% interval of the exponent's change");
    return cells;
  }
  std::string aside = group.isBroken() ? "" : seriesText(*row->series);
  const auto add = [&](const std::string& text) { aside += (aside.empty() ? "" : " · ") + text; };
  if (group.rows.size() > 1)
    add(countOf(group.rows.size(), row->size > 0 ? "size" : "file"));
  if (growth)
    add(exponents);
  if (const auto causes = causesOf(explanationOf(group)); !causes.empty())
    add(causes.front().function);
  cells += stacked("span.where", row->label(), aside);
  if (group.isBroken())
    return cells += tag("span.cause", {remarkText(*row)});
  const double difference = row->level[Head] - row->level[Base];
  cells +=
      stacked("span.amount",
              row->logRatio ? changeText(row->logRatio->value)
                            : (difference > 0 ? "+" : "") + valueText(*row->series, difference),
              levelText(*row, Base) + " → " + levelText(*row, Head));
  const std::string rounds =
      countOf(row->samples, comparison.basis == Basis::Paired ? "pair" : "sample");
  const std::string interval = intervalText(*row);
  return cells += stacked("span.sure", interval,
                          row->exact || interval.empty() ? rounds : "95% interval, " + rounds);
}

Markup findingOf(const Comparison& comparison, const Group& group) {
  return tag("details.finding",
             {tag("summary", {summaryOf(comparison, group)}),
              tag("div.body", {paragraphs({groupText(group)}),
                               commandBlock(reproduceCommand(comparison, group))})},
             {{"data-tone", verdictText(group.verdict)},
              {"data-row", group.lead ? std::to_string(group.lead - comparison.rows.data()) : ""}});
}

/// Counts all that it is given, and writes the first few hundred.
struct List {
  Markup items;
  std::size_t count = 0;

  void add(const std::function<Markup()>& make) {
    if (++count <= findingsWritten)
      items += make();
  }
  Markup whole() const {
    Markup all = items;
    if (count > findingsWritten)
      all += tag("p.quiet", {fmt::format("And {} more, which the table of all series has.",
                                         count - findingsWritten)});
    return all;
  }
};

/// Within a verdict, what broke comes first, then times by their change, then memory and counters.
std::multimap<std::tuple<Verdict, int, double>, const Group*>
byUrgency(std::span<const Group> groups) {
  std::multimap<std::tuple<Verdict, int, double>, const Group*> sorted;
  for (const Group& group : groups) {
    const bool isTime = group.series->unit == "s" || group.series->metric->hardwareEvent;
    const bool hasRatio = isTime && group.lead && group.lead->logRatio;
    const int kind = group.isBroken() ? 0 : isTime ? 1 : 2;
    if (group.verdict != Verdict::Unchanged)
      sorted.insert(
          {{group.verdict, kind, hasRatio ? -std::abs(group.lead->logRatio->value) : 0}, &group});
  }
  return sorted;
}

/// Of many findings, the first screen has each workload's first of each kind, and not every phase
/// of the worst one.
Markup findingsOf(const Comparison& comparison, std::span<const Group> groups) {
  const auto sorted = byUrgency(groups);
  const auto sure = static_cast<std::size_t>(std::ranges::count_if(
      sorted, [](const auto& each) { return each.second->verdict != Verdict::Inconclusive; }));
  List open;
  List more;
  List unsure;
  std::set<std::tuple<std::string, Verdict, int>> shown;
  for (const auto& [key, group] : sorted) {
    const bool isFirst = shown.emplace(group->workload, group->verdict, std::get<int>(key)).second;
    const bool fits = sure <= findingsOpen || (isFirst && open.count < findingsOpen);
    List& list = group->verdict == Verdict::Inconclusive ? unsure : fits ? open : more;
    list.add([&, each = group] { return findingOf(comparison, *each); });
  }
  Markup all = open.whole();
  all += folded(countOf(more.count, "more finding"), more.whole());
  return all += folded(fmt::format("{} inconclusive", unsure.count), unsure.whole(),
                       open.count == 0 && unsure.count <= findingsOpen);
}

Markup failuresOf(const Comparison& comparison, std::span<const Group> groups) {
  List list;
  for (const model::Subject& subject : subjectsOf(comparison))
    if (!subject.isBuilt())
      list.add([&] {
        return tag("article.card", {tag("h3", {badge("failed"), revisionTexts(subject).back()}),
                                    logBlock(subject.buildLog)});
      });
  // No case ran without a build, and one log says why.
  if (list.count > 0)
    return list.whole();
  for (const Group& group : groups)
    if (group.isBroken())
      list.add([&] {
        Markup card = tag("h3", {badge(verdictText(group.verdict)), group.lead->label()});
        card += paragraphs({group.lead->note, restText(group)});
        for (const SubjectFailure& failure : group.lead->failures) {
          card += paragraphs({failureText(*group.lead, failure)});
          card += logBlock(failure.detail.errorTail);
          card += commandBlock(failure.detail.reproduce);
        }
        return tag("article.card", {card});
      });
  return list.whole();
}

Markup bisectHint(const Comparison& comparison) {
  const auto& [base, head] = comparison.subjects;
  if (comparison.verdict() != Verdict::Regressed || comparison.suitePath.empty() ||
      base.depth == 0 || head.depth <= base.depth + 1 || base.variant != head.variant)
    return {};
  std::vector<std::string> words{"irfarm", "bisect", comparison.suitePath};
  words.insert(words.end(),
               {"--good", git::shortHash(base.commit), "--bad", git::shortHash(head.commit)});
  if (!head.variant.empty())
    words.push_back("--subject=" + head.variant);
  return folded("Find the commit between them", commandBlock(shellJoin(words)));
}

} // namespace

Markup commitsOf(const Comparison& comparison, const CommitLinks& links) {
  Markup all;
  for (const model::Subject& subject : subjectsOf(comparison))
    if (subject.depth > 0) {
      const char* role = comparison.basis == Basis::Alone         ? "At"
                         : &subject == &comparison.subjects[Base] ? "From"
                                                                  : "To";
      all += tag("p", {tag("span.role", {role}),
                       links.describe(subject.commit, subject.title, subject.author)});
    }
  return all;
}

Markup overviewOf(const Comparison& comparison, std::span<const Group> groups,
                  const Markup& commits) {
  Markup all = tag("p.lead", {leadOf(comparison, groups)});
  all += paragraphs({movedText(comparison)});
  for (const Row* total : leadingTotals(comparison))
    all += tag("p", {badge(verdictText(*total->verdict)), rowText(*total),
                     causesText(comparison, *total)});
  if (comparison.stoppedEarly)
    all += tag("p", {tag("b", {"The run stopped early, so this is incomplete."})});
  std::set<std::string> steep;
  for (const ScalingRow& row : comparison.scaling)
    if (row.superlinear && row.verdict != Verdict::Regressed)
      steep.insert(row.workload);
  if (!steep.empty())
    all += paragraphs({fmt::format("{} grows worse than linearly in {}.", comparison.head,
                                   fmt::join(steep, ", "))});
  all += commits;
  if (const std::string tally = tallyText(comparison); !tally.empty())
    all += tag("p.quiet", {"Series:", tally});
  return all;
}

Markup detailsOf(const Comparison& comparison, std::span<const Group> groups, std::size_t index) {
  std::vector<std::string> notes = notesOf(comparison);
  if (const std::string source = sourceText(comparison); !source.empty())
    notes.push_back("From " + source + '.');
  return tag("div.comparison", {section("Findings", findingsOf(comparison, groups)),
                                section("Failed and missing", failuresOf(comparison, groups)),
                                section("Notes", paragraphs(notes)), chartsPlace(index)});
}

std::string comparisonPage(const Comparison& comparison,
                           const std::array<MeasuredSubject, 2>& sides) {
  const std::vector<Group> groups = groupFindings(comparison);
  const bool hasCommits = comparison.subjects[Base].depth + comparison.subjects[Head].depth > 0;
  // The samples at the ends of a chain of runs do not show its ratios.
  const bool isLongChain =
      comparison.basis == Basis::Chained && sides[Base].evidence != sides[Head].evidence;
  const MeasuredSubject& built = sides[comparison.subjects[Head].depth > 0 ? Head : Base];
  const CommitLinks links(hasCommits ? history::repositoryOf(built.run()) : std::nullopt);
  const std::string outcome = outcomeText(comparison);
  Markup overview = overviewOf(comparison, groups, commitsOf(comparison, links));
  Markup body =
      banner(outcome, outcome, subjectsText(comparison), overview += bisectHint(comparison));
  return page(outcome + ": " + subjectsText(comparison), body += detailsOf(comparison, groups, 0),
              {dataOf(comparison, groups, isLongChain ? Sides() : sides)}, comparisonScript);
}

} // namespace irfarm::html
