#include "harness/inquire/nightly/run_night.h"

#include "harness/base/support/stopping.h"
#include "harness/inquire/bisect/bisect.h"
#include "harness/inquire/nightly/progress.h"
#include "harness/inquire/nightly/range_judge.h"

#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace irfarm::nightly {

using bisect::Bisection;
using bisect::Blame;
using git::shortHash;
using judge::Row;
using model::Purpose;
using stats::Verdict;

namespace {

/// So that a first night on a long imported history does not spend itself on them.
constexpr std::size_t maxConfirmations = 4;
/// A quiet night looks only this far back, so that its cost does not grow with the store. Slower
/// creep is left to one night in so many, which reads it all.
constexpr std::size_t recentNights = 60;
constexpr std::uint32_t nightsBetweenWholeLooks = 30;

/// Those that changed in cost.
std::set<std::string> movedWorkloads(const judge::Comparison& comparison) {
  std::set<std::string> moved;
  for (const Row& row : comparison.rows)
    if (row.failures.empty() && stats::isChange(*row.verdict))
      moved.insert(row.workload);
  for (const judge::ScalingRow& row : comparison.scaling)
    if (stats::isChange(row.verdict))
      moved.insert(row.workload);
  // The suite's total moves with any workload, so it stands for all only where none moved alone.
  for (const Row& total : std::views::reverse(comparison.totals))
    if (stats::isChange(*total.verdict) && !total.workload.empty())
      moved.insert(total.workload);
    else if (stats::isChange(*total.verdict) && moved.empty())
      for (const Row& row : comparison.rows)
        moved.insert(row.workload);
  return moved;
}

bool blameTheSame(const Bisection& left, const Bisection& right) {
  const auto lastOf = [](const Blame& blame) { return blame.commits.back().hash; };
  return std::ranges::equal(left.blames, right.blames, {}, lastOf, lastOf);
}

Control controlOf(const judge::Comparison& comparison) {
  Control control;
  std::vector<double> sizes;
  for (const judge::Row& row : comparison.rows) {
    control.series += row.samples > 0;
    if (stats::isChange(*row.verdict))
      control.falseChanges.push_back(row);
    if (row.logRatio && row.series->metric != metrics::memory &&
        model::isTotalPhase(row.series->phase))
      sizes.push_back(std::abs(row.logRatio->value));
  }
  std::ranges::sort(sizes);
  control.typical = sizes.empty() ? model::absent : sizes[sizes.size() / 2];
  control.largest = sizes.empty() ? model::absent : sizes.back();
  return control;
}

class NightRunner {
public:
  NightRunner(const NightContext& context, Night& night, State& state)
      : context(context), graph(context.graph), night(night), head(night.head), state(state),
        rangeJudge(context, night, state) {}

  /// The verdicts come first, so that a night that runs out of time has them. False if the head
  /// does not build.
  bool run() {
    const bool hasMoved = state.head != head.hash;
    if (!rangeJudge.collect())
      return false;
    if (night.last && !graph.isAncestor(night.last->hash, head.hash))
      night.notes.push_back(fmt::format("The branch was rewritten: {} is no ancestor of the head.",
                                        shortHash(night.last->hash)));
    for (lab::Lab* lab : context.variants)
      compareWithAnchors(*lab, hasMoved);
    for (const CheckedPair& finding : rangeJudge.findings)
      explain(finding);
    if (state.nights++ % nightsBetweenWholeLooks != 0 && !night.alarms())
      night.historyNights = recentNights;
    if (hasMoved) {
      context.variants.front()->say("measuring two copies of " + shortHash(head.hash) +
                                    " as a control");
      night.control = controlOf(
          lab::trialOf(context.variants.front()->measure({head}, {Purpose::Control}), 0, 1)
              .comparison);
      confirmChangePoints();
    }
    state.head = head.hash;
    return true;
  }

private:
  /// A case's anchor is the head of the last night on which its workload moved. So a change alarms
  /// once, and one workload's blames hide no other's creep.
  void compareWithAnchors(lab::Lab& lab, bool hasMoved) {
    std::set<std::string> moved;
    for (const CheckedPair& finding : rangeJudge.findings)
      if (finding.lab == &lab)
        moved.merge(movedWorkloads(finding.trial.comparison));
    std::map<std::string, std::vector<CaseProgress*>> byCommit;
    for (CaseProgress& progress : state.caseProgress) {
      // One that fails keeps its anchor, however long that takes to mend.
      if (!progress.isInSuite || progress.variant != lab.variant() ||
          std::ranges::any_of(progress.pendingRanges, [](const PendingRange& pending) {
            return pending.isOpen() && pending.phase.empty();
          }))
        continue;
      progress.anchorNights += hasMoved;
      const bool startsAnew =
          progress.anchor.empty() || context.anchorNights == 0 || moved.contains(progress.workload);
      if (!startsAnew && hasMoved && progress.anchor != rangeJudge.bases[&progress] &&
          progress.anchor != head.hash)
        byCommit[progress.anchor].push_back(&progress);
      else if (startsAnew || progress.anchorNights >= context.anchorNights)
        renewAnchor(progress);
    }
    for (const auto& [hash, caseProgress] : byCommit)
      compareWithAnchor(lab, hash, caseProgress);
  }

  void renewAnchor(CaseProgress& progress) const {
    progress.anchor = head.hash;
    progress.anchorNights = 0;
  }

  void compareWithAnchor(lab::Lab& lab, const std::string& hash,
                         const std::vector<CaseProgress*>& caseProgress) {
    lab::Request request{Purpose::Anchor};
    for (const CaseProgress* progress : caseProgress)
      request.named.push_back(progress->name());
    lab.say(
        fmt::format("measuring {} against the anchor {}", shortHash(head.hash), shortHash(hash)));
    const std::optional<git::Commit> commit = graph.find(hash);
    lab::Trial trial = commit ? lab.compare(*commit, head, request) : lab::Trial();
    // The head's failures are already in the comparison with the last night.
    std::vector<Row>& rows = trial.comparison.rows;
    std::erase_if(rows, judge::isBroken);
    const std::set<std::string> moved = movedWorkloads(trial.comparison);
    std::map<std::string, bool> isSuspect; // By case, for those that could be judged.
    for (const Row& row : rows)
      isSuspect[row.name()] |= row.looksWorse;
    bool isReplaced = false;
    for (CaseProgress* progress : caseProgress) {
      const auto judged = isSuspect.find(progress->name());
      const bool isJudged = judged != isSuspect.end();
      isReplaced |= !isJudged;
      // A pending range between the anchor and the head has now been judged as part of that pair.
      std::erase_if(progress->pendingRanges, [&](const PendingRange& pending) {
        return isJudged && !judged->second && !pending.isOpen() && pending.phase.empty() &&
               graph.isAncestor(hash, pending.from);
      });
      if (!isJudged || moved.contains(progress->workload) ||
          (progress->anchorNights >= context.anchorNights && !judged->second))
        renewAnchor(*progress);
    }
    if (isReplaced)
      night.notes.push_back(fmt::format("The anchor {} can no longer be measured, and is replaced.",
                                        shortHash(hash)));
    if (rows.empty())
      return;
    rangeJudge.findings.push_back({&lab, trial, night.checks.size()});
    night.checks.push_back({lab.variant(), true, trial.comparison});
  }

  void explain(const CheckedPair& finding) {
    const judge::Comparison& comparison = finding.trial.comparison;
    Check& check = night.checks[finding.check];
    bisect::Targets targets = bisect::targetsIn(comparison, *finding.trial.run);
    if (targets.empty())
      return;
    const git::Commit good = *graph.find(comparison.subjects[judge::Base].commit);
    const git::Commit bad = *graph.find(comparison.subjects[judge::Head].commit);
    if (const auto fork = graph.mergeBase(good.hash, bad.hash); !fork || fork->hash == bad.hash) {
      night.notes.emplace_back(
          fork ? "The branch moved backwards, so there is no commit to blame."
               : "The two commits share no known history, so there is none to blame.");
      return;
    }
    std::set<std::string> alarming;
    while (!targets.empty()) {
      Bisection found = bisect::bisectFirst(
          *finding.lab, graph, good, bad, targets,
          {.isThorough = true, .isAccepted = std::bind_front(&NightRunner::isAccepted, this)});
      if (found.blames.empty() && !found.fork) {
        dismiss(check, found);
        continue;
      }
      if (found.blames.empty())
        alarming.insert(found.target.workload);
      for (const Blame& blame : found.blames)
        for (const Row& row : blame.explained) {
          if (!isAccepted(blame, row))
            alarming.insert(row.workload);
          noteCulprits(check.variant, good, blame, row);
        }
      check.accepted.insert(found.workloads.begin(), found.workloads.end());
      const auto same = std::ranges::find_if(
          check.bisections, [&](const Bisection& each) { return blameTheSame(each, found); });
      if (same == check.bisections.end()) {
        check.bisections.push_back(std::move(found));
        continue;
      }
      for (const std::string& workload : found.workloads)
        if (std::ranges::count(same->workloads, workload) == 0)
          same->workloads.push_back(workload);
    }
    std::erase_if(check.accepted, [&](const std::string& each) { return alarming.contains(each); });
  }

  /// For a regression that did not show when it was measured again. No commit is blamed, and the
  /// range stays pending until a third measurement decides.
  void dismiss(Check& check, const Bisection& bisection) {
    const Row& seen = bisection.target;
    const NightCase item{check.variant, seen.workload, seen.part()};
    for (Row& row : check.comparison.rows)
      if (isOf(row, item) && row.series == seen.series && row.verdict == Verdict::Regressed) {
        row.verdict = row.failures.empty() ? Verdict::Inconclusive : Verdict::Failed;
        row.note = "it did not show when it was measured again";
      }
    for (Row& total : check.comparison.totals)
      if (total.verdict == Verdict::Regressed &&
          (total.workload.empty() || total.workload == seen.workload))
        total.verdict = Verdict::Inconclusive;
    for (CaseProgress& progress : state.caseProgress) {
      if (!progress.isInSuite || progress.variant != item.variant || progress.name() != item.name())
        continue;
      for (PendingRange& pending : progress.pendingRanges)
        pending.hasAlarmed &= seen.failures.empty();
      if (seen.failures.empty())
        progress.pendingRanges.push_back({bisection.good.hash, bisection.bad.hash,
                                          seen.series->phase, seen.series->metric,
                                          "two measurements disagree", head.hash, context.now});
    }
  }

  /// Where several commits could not be told apart, all of them must be acknowledged.
  bool isAccepted(const Blame& blame, const Row& row) const {
    return std::ranges::all_of(blame.commits, [&](const git::Commit& commit) {
      return std::ranges::any_of(
          context.acknowledgements, [&](const history::Acknowledgement& item) {
            return row.matches(item.only) && item.includes(graph, commit.hash);
          });
    });
  }

  void noteCulprits(const std::string& variant, const git::Commit& good, const Blame& blame,
                    const Row& row) {
    for (CaseProgress& progress : state.caseProgress)
      if (!row.failures.empty() && progress.variant == variant && isOf(row, progress))
        for (PendingRange& pending : progress.pendingRanges)
          if (pending.isOpen() && pending.from == good.hash)
            for (const git::Commit& commit : blame.commits)
              pending.culprits.push_back(commit.hash);
  }

  void confirmChangePoints() {
    std::size_t done = 0;
    for (history::Unconfirmed& point : context.findUnconfirmed(night.historyNights)) {
      const auto base = graph.find(point.base);
      const auto tip = graph.find(point.head);
      std::erase_if(point.workloads, [&](const std::string& name) {
        return std::ranges::none_of(state.caseProgress, [&](const CaseProgress& progress) {
          return progress.isInSuite && progress.variant == point.variant &&
                 progress.workload == name;
        });
      });
      if (!base || !tip || point.workloads.empty())
        continue;
      if (++done > maxConfirmations)
        return;
      lab::Lab& lab = labOf(context, point.variant);
      lab.say(fmt::format("confirming a change point between {} and {}", shortHash(base->hash),
                          shortHash(tip->hash)));
      lab::Trial trial = lab.compare(*base, *tip, {.named = point.workloads});
      // A regression that no night has shown alarms now, as creep does.
      judge::Comparison& found = trial.comparison;
      std::erase_if(found.rows, [&](const Row& row) {
        return judge::isBroken(row) || point.known.contains(row.workload);
      });
      std::erase_if(found.scaling,
                    [&](const auto& row) { return point.known.contains(row.workload); });
      std::erase_if(found.totals, [&](const Row& row) {
        return row.workload.empty() || point.known.contains(row.workload);
      });
      if (found.verdict() != Verdict::Regressed)
        continue;
      night.checks.push_back({lab.variant(), true, found});
      explain({&lab, trial, night.checks.size() - 1});
    }
  }

  const NightContext& context;
  const git::Graph& graph;
  Night& night;
  const git::Commit& head;
  State& state;
  RangeJudge rangeJudge;
};

} // namespace

Night runNight(const NightContext& context, const git::Commit& head, State& state) {
  Night night{.head = head};
  State next = state;
  try {
    if (NightRunner(context, night, next).run())
      state = std::move(next);
  } catch (const Stopped& stop) {
    night.stopReason = stop.what();
  }
  for (const CaseProgress& progress : state.caseProgress)
    for (const PendingRange& pending : progress.pendingRanges)
      if (progress.isInSuite &&
          !isAcknowledged(progress, pending, context.acknowledgements, context.graph))
        night.owed.push_back({progress, pending});
  return night;
}

} // namespace irfarm::nightly
