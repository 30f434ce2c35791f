#include "harness/base/support/text.h"
#include "harness/report/bisect_report.h"
#include "harness/report/html/comparison_parts.h"
#include "harness/report/html/pages.h"
#include "harness/report/night_report.h"
#include "harness/report/summary.h"
#include "harness/report/wording.h"

#include <algorithm>

namespace irfarm::html {

using namespace judge;
using namespace report;
using bisect::Blame;

namespace {

constexpr std::size_t commitsOpen = 8;

Markup describe(const git::Commit& commit, const CommitLinks& links) {
  return links.describe(commit.hash, commit.title, commit.author);
}

Markup commitsIn(const Blame& blame, const CommitLinks& links) {
  Markup commits;
  for (const git::Commit& commit : blame.commits)
    commits += tag("p", {describe(commit, links)});
  if (blame.kind == Blame::Kind::Confirmed)
    return commits;
  const std::string count = countOf(blame.commits.size(), "commit");
  return folded(blame.kind == Blame::Kind::Hidden
                    ? "One of " + count + ", which could not be told apart"
                    : "Gradually over " + count + ", none of which was shown to regress alone",
                commits, blame.commits.size() <= commitsOpen);
}

Markup culpritOf(const bisect::Bisection& bisection, bool isAccepted, const CommitLinks& links) {
  const git::Commit* culprit = bisection.culprit();
  Markup card = tag("h3", {badge(isAccepted ? "accepted" : "regressed"),
                           culprit ? describe(*culprit, links) : bisectionSummary(bisection)});
  for (const Blame& blame : bisection.blames) {
    if (!culprit)
      card += commitsIn(blame, links);
    if (blame.row) {
      card += paragraphs({rowText(*blame.row)});
      card += tag("p.quiet", {"Confirmed against", links.hashOf(blame.before.hash),
                              bisection.variant.empty() ? "" : "under " + bisection.variant});
    }
  }
  if (!culprit)
    card += tag("p", {"Over the whole range:", rowText(bisection.target)});
  card += paragraphs({reachText(bisection)});
  for (const bisect::Skip& skip : bisection.skipped)
    card += tag("p.quiet", {"Skipped", links.hashOf(skip.commit.hash), skip.reason});
  return tag("article.card.culprit", {card});
}

/// The data of one check, with its samples if `runs` has them.
std::string dataFrom(const store::Store& store, std::span<const store::Entry> runs,
                     const Comparison& comparison, std::span<const Group> groups) {
  const auto entry = std::ranges::find_if(
      runs, [&](const store::Entry& each) { return each.run.header.id == comparison.runs[Head]; });
  const std::optional<model::Run> run = entry == runs.end() ? std::nullopt : store.load(*entry);
  if (!run)
    return dataOf(comparison, groups, std::nullopt);
  const Evidence evidence(*run);
  std::array<MeasuredSubject, 2> sides;
  for (const Side side : {Base, Head}) {
    const auto subject =
        std::ranges::find(run->subjects, comparison.subjects[side].commit, &model::Subject::commit);
    if (subject == run->subjects.end())
      return dataOf(comparison, groups, std::nullopt);
    sides[side] = {&evidence, static_cast<std::uint32_t>(subject - run->subjects.begin())};
  }
  return dataOf(comparison, groups, sides);
}

} // namespace

std::string nightPage(const nightly::Night& night, const store::Store& store,
                      const git::Repository& repository) {
  const CommitLinks links(repository);
  Markup overview;
  if (night.last)
    overview += tag("p", {tag("span.role", {"From"}), describe(*night.last, links)});
  overview += tag("p", {tag("span.role", {night.last ? "To" : "At"}), describe(night.head, links)});
  overview += paragraphs(notesOf(night));
  if (night.control)
    for (const std::string& text : controlTexts(*night.control))
      overview += tag("p.quiet", {text});

  // A job that is being stopped has no time to read its samples again.
  const std::vector<store::Entry> runs =
      night.stopReason.empty() ? store.list(store::Extent::Outline) : std::vector<store::Entry>();
  Markup culprits;
  Markup comparisons;
  std::vector<std::string> data;
  for (const nightly::Check& check : night.checks) {
    const Comparison& comparison = check.comparison;
    for (const bisect::Bisection& bisection : check.bisections)
      culprits += culpritOf(bisection, check.accepted.contains(bisection.target.workload), links);
    if (const std::string quiet = quietAnchorText(check); !quiet.empty()) {
      overview += tag("p.quiet", {quiet});
      continue;
    }
    const std::vector<Group> groups = groupFindings(comparison);
    const char* kind = check.isAnchor ? "Longer term:" : night.last ? "Overnight:" : "Baseline:";
    comparisons += tag(
        "header.part",
        {tag("h2", {kind, subjectsText(comparison), badge(outcomeText(comparison))}),
         overviewOf(comparison, groups, check.isAnchor ? commitsOf(comparison, links) : Markup())});
    comparisons += detailsOf(comparison, groups, data.size());
    data.push_back(dataFrom(store, runs, comparison, groups));
  }

  const std::string verdict = nightVerdict(night);
  Markup body = banner(verdict, verdict, night.suite + " on " + night.branch, overview);
  body += section("Culprits", culprits);
  return page(nightSummary(night), body += comparisons, data, comparisonScript);
}

} // namespace irfarm::html
