#include "harness/nightly/watch.h"

#include "harness/bisect/bisect.h"
#include "harness/farm/crew.h"
#include "harness/nightly/accounts.h"
#include "harness/nightly/debts.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::nightly {

using bisect::Bisection;
using bisect::Step;
using git::shortHash;
using judge::Row;
using record::Purpose;
using stats::Verdict;

namespace {

/// So that a first night on a long imported history does not spend itself on them.
constexpr std::size_t maxConfirmations = 4;

/// Those that changed in cost.
std::set<std::string> movedWorkloads(const judge::Comparison& comparison) {
  std::set<std::string> moved;
  for (const Row& row : comparison.rows)
    if (row.failures.empty() && stats::isChange(*row.verdict))
      moved.insert(row.workload);
  for (const judge::ScalingRow& row : comparison.scaling)
    if (stats::isChange(row.verdict))
      moved.insert(row.workload);
  return moved;
}

std::string labelOf(const Row& row) { return row.size > 0 ? std::to_string(row.size) : row.file; }

bool haveSameSteps(const Bisection& left, const Bisection& right) {
  const auto lastOf = [](const Step& step) { return step.commits.back().hash; };
  return std::ranges::equal(left.steps, right.steps, {}, lastOf, lastOf);
}

Control controlOf(const judge::Comparison& comparison) {
  Control control;
  std::vector<double> sizes;
  for (const judge::Row& row : comparison.rows) {
    control.series += row.samples > 0;
    if (stats::isChange(*row.verdict))
      control.falseChanges.push_back(row);
    if (row.logRatio && row.series->metric != "memory" && judge::isTotalPhase(row.series->phase))
      sizes.push_back(std::abs(row.logRatio->value));
  }
  std::ranges::sort(sizes);
  control.typical = sizes.empty() ? record::absent : sizes[sizes.size() / 2];
  control.largest = sizes.empty() ? record::absent : sizes.back();
  return control;
}

class Watch {
public:
  Watch(const Means& means, Night& night, State& state)
      : means(means), graph(means.graph), night(night), head(night.head), state(state),
        collector(means, night, state) {}

  /// The verdicts come first, so that a night that runs out of time has them. False if the head
  /// does not build.
  bool run() {
    const bool hasMoved = state.head != head.hash;
    if (!collector.collect())
      return false;
    if (night.last && !graph.isAncestor(night.last->hash, head.hash))
      night.notes.push_back(fmt::format("The branch was rewritten: {} is no ancestor of the head.",
                                        shortHash(night.last->hash)));
    for (bisect::Trials* trials : means.variants)
      compareWithAnchors(*trials, hasMoved);
    for (const Finding& finding : collector.findings)
      explain(finding);
    if (hasMoved) {
      means.variants.front()->say("measuring two copies of " + shortHash(head.hash) +
                                  " as a control");
      night.control = controlOf(means.variants.front()->compareCopies(head).comparison);
      confirmChangePoints();
    }
    state.head = head.hash;
    return true;
  }

private:
  /// A case's anchor is the head of the last night on which its workload moved. So a change alarms
  /// once, and one workload's steps hide no other's creep.
  void compareWithAnchors(bisect::Trials& trials, bool hasMoved) {
    std::set<std::string> moved;
    for (const Finding& finding : collector.findings)
      if (finding.trials == &trials)
        moved.merge(movedWorkloads(finding.trial.comparison));
    std::map<std::string, std::vector<Account*>> byCommit;
    for (Account& account : state.accounts) {
      // One that fails keeps its anchor, however long that takes to mend.
      if (!account.isInSuite || account.variant != trials.variant() ||
          std::ranges::any_of(account.debts,
                              [](const Debt& debt) { return debt.isOpen() && debt.phase.empty(); }))
        continue;
      account.anchorNights += hasMoved;
      const bool startsAnew =
          account.anchor.empty() || means.anchorNights == 0 || moved.contains(account.workload);
      if (!startsAnew && hasMoved && account.anchor != collector.bases[&account] &&
          account.anchor != head.hash)
        byCommit[account.anchor].push_back(&account);
      else if (startsAnew || account.anchorNights >= means.anchorNights)
        renewAnchor(account);
    }
    for (const auto& [hash, accounts] : byCommit)
      compareWithAnchor(trials, hash, accounts);
  }

  void renewAnchor(Account& account) const {
    account.anchor = head.hash;
    account.anchorNights = 0;
  }

  void compareWithAnchor(bisect::Trials& trials, const std::string& hash,
                         const std::vector<Account*>& accounts) {
    bisect::Trials::Request request{Purpose::Anchor};
    for (const Account* account : accounts)
      request.named.push_back(account->name());
    trials.say(
        fmt::format("measuring {} against the anchor {}", shortHash(head.hash), shortHash(hash)));
    const std::optional<git::Commit> commit = graph.find(hash);
    bisect::Trial trial = commit ? trials.compare(*commit, head, request) : bisect::Trial();
    // The head's failures have been told overnight.
    std::vector<Row>& rows = trial.comparison.rows;
    std::erase_if(rows, judge::isBroken);
    const std::set<std::string> moved = movedWorkloads(trial.comparison);
    std::map<std::string, bool> isSuspect; // By case, for those that could be judged.
    for (const Row& row : rows)
      isSuspect[row.workload + "/" + labelOf(row)] |= looksWorse(row);
    bool isReplaced = false;
    for (Account* account : accounts) {
      const auto judged = isSuspect.find(account->name());
      const bool isJudged = judged != isSuspect.end();
      isReplaced |= !isJudged;
      // The anchor has spanned such a gap.
      std::erase_if(account->debts, [&](const Debt& debt) {
        return isJudged && !judged->second && !debt.isOpen() && debt.phase.empty() &&
               graph.isAncestor(hash, debt.from);
      });
      if (!isJudged || moved.contains(account->workload) ||
          (account->anchorNights >= means.anchorNights && !judged->second))
        renewAnchor(*account);
    }
    if (isReplaced)
      night.notes.push_back(fmt::format("The anchor {} can no longer be measured, and is replaced.",
                                        shortHash(hash)));
    if (rows.empty())
      return;
    collector.findings.push_back({&trials, trial, night.checks.size()});
    night.checks.push_back({trials.variant(), true, trial.comparison});
  }

  void explain(const Finding& finding) {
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
          *finding.trials, graph, good, bad, targets,
          {.isThorough = true, .isAccepted = std::bind_front(&Watch::isAccepted, this)});
      if (found.steps.empty() && !found.fork) {
        dismiss(check, found);
        continue;
      }
      if (found.steps.empty())
        alarming.insert(found.target.workload);
      for (const Step& step : found.steps)
        for (const Row& row : step.explained) {
          if (!isAccepted(step, row))
            alarming.insert(row.workload);
          noteCulprits(check.variant, good, step, row);
        }
      check.accepted.insert(found.workloads.begin(), found.workloads.end());
      const auto same = std::ranges::find_if(
          check.bisections, [&](const Bisection& each) { return haveSameSteps(each, found); });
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

  /// It did not show a second time, so it blames nobody, and is owed until a third has decided.
  void dismiss(Check& check, const Bisection& bisection) {
    const Row& seen = bisection.target;
    const Case item{check.variant, seen.workload, labelOf(seen)};
    for (Row& row : check.comparison.rows)
      if (isOf(row, item) && row.series == seen.series && row.verdict == Verdict::Regressed) {
        row.verdict = row.failures.empty() ? Verdict::Inconclusive : Verdict::Failed;
        row.note = "it did not show when it was measured again";
      }
    for (Account& account : state.accounts) {
      if (!account.isInSuite || account.variant != item.variant || account.name() != item.name())
        continue;
      for (Debt& debt : account.debts)
        debt.hasAlarmed &= seen.failures.empty();
      if (seen.failures.empty())
        account.debts.push_back({bisection.good.hash, bisection.bad.hash, seen.series->phase,
                                 seen.series->metric, "two measurements disagree", head.hash,
                                 means.now});
    }
  }

  /// Where commits could not be told apart, none was measured to cause it, so all must be.
  bool isAccepted(const Step& step, const Row& row) const {
    return std::ranges::all_of(step.commits, [&](const git::Commit& commit) {
      return std::ranges::any_of(means.acknowledgements, [&](const history::Acknowledgement& item) {
        return history::selects(item.only, row.workload, labelOf(row)) &&
               item.includes(graph, commit.hash);
      });
    });
  }

  void noteCulprits(const std::string& variant, const git::Commit& good, const Step& step,
                    const Row& row) {
    for (Account& account : state.accounts)
      if (!row.failures.empty() && account.variant == variant && isOf(row, account))
        for (Debt& debt : account.debts)
          if (debt.isOpen() && debt.from == good.hash)
            for (const git::Commit& commit : step.commits)
              debt.culprits.push_back(commit.hash);
  }

  void confirmChangePoints() {
    std::size_t done = 0;
    for (history::Unconfirmed& point : means.findUnconfirmed()) {
      const auto base = graph.find(point.base);
      const auto tip = graph.find(point.head);
      std::erase_if(point.workloads, [&](const std::string& name) {
        return std::ranges::none_of(state.accounts, [&](const Account& account) {
          return account.isInSuite && account.variant == point.variant && account.workload == name;
        });
      });
      if (!base || !tip || point.workloads.empty())
        continue;
      if (++done > maxConfirmations)
        return;
      bisect::Trials& trials = trialsOf(means, point.variant);
      trials.say(fmt::format("confirming a change point between {} and {}", shortHash(base->hash),
                             shortHash(tip->hash)));
      trials.compare(*base, *tip, {.named = point.workloads});
    }
  }

  const Means& means;
  const git::Graph& graph;
  Night& night;
  const git::Commit& head;
  State& state;
  Collector collector;
};

} // namespace

Night watch(const Means& means, const git::Commit& head, State& state) {
  Night night{.head = head};
  State next = state;
  try {
    if (Watch(means, night, next).run())
      state = std::move(next);
  } catch (const farm::Stopped& stop) {
    night.stopReason = stop.what();
  }
  for (const Account& account : state.accounts)
    for (const Debt& debt : account.debts)
      if (account.isInSuite && !isAcknowledged(account, debt, means.acknowledgements, means.graph))
        night.owed.push_back({account, debt});
  return night;
}

} // namespace irfarm::nightly
