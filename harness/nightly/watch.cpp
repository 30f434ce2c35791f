#include "harness/nightly/watch.h"

#include "harness/bisect/bisect.h"
#include "harness/history/acknowledgements.h"
#include "harness/history/history.h"
#include "harness/plan/selection.h"
#include "harness/support/text.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::nightly {

using bisect::Trial;
using bisect::Trials;
using git::shortHash;
using record::Purpose;
using stats::Verdict;

namespace {

/// So that a first night on a long imported history does not spend itself on them.
constexpr std::size_t maxConfirmations = 4;

/// Those that changed in cost. One that only fails keeps its anchor, or whatever slowed it while it
/// failed would never be seen.
std::set<std::string> movedWorkloads(const judge::Comparison& comparison) {
  std::set<std::string> moved;
  for (const judge::Row& row : comparison.rows)
    if (row.failures.empty() && stats::isChange(*row.verdict))
      moved.insert(row.workload);
  for (const judge::ScalingRow& row : comparison.scaling)
    if (stats::isChange(row.verdict))
      moved.insert(row.workload);
  return moved;
}

/// The head's failures have been told overnight. Returns the workloads that only the anchor fails.
std::set<std::string> dropFailures(judge::Comparison& comparison) {
  std::set<std::string> outgrown;
  for (const judge::Row& row : comparison.rows)
    if (!row.failures.empty() &&
        std::ranges::count(row.failures, comparison.head, &judge::SubjectFailure::subject) == 0)
      outgrown.insert(row.workload);
  std::erase_if(comparison.rows, [](const judge::Row& row) {
    return !row.failures.empty() || row.verdict == Verdict::Failed ||
           row.verdict == Verdict::Missing;
  });
  return outgrown;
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
  Watch(farm::Farm& farm, Night& night, State& state)
      : farm(farm), repository(farm.repository()), night(night), head(night.head), state(state) {
    for (const std::string& variant : plan::variantsOf(farm.suite(), farm.selection()))
      variants.emplace_back(farm, variant);
    for (const auto& workload : plan::makePlan(farm.suite(), farm.selection()).run.workloads)
      workloads.push_back(workload.name);
  }

  /// The verdicts come first, so that a night that runs out of time has them.
  void run() {
    findLast();
    std::vector<std::pair<Trials*, Trial>> found;
    const auto add = [&](Trials& trials, const Trial& trial, bool isAnchor) {
      night.checks.push_back({trials.variant(), isAnchor, trial.comparison});
      found.emplace_back(&trials, trial);
    };
    for (Trials& trials : variants)
      add(trials, compareWithLast(trials), false);
    if (!night.checks.front().comparison.subjects[judge::Head].isBuilt())
      return;
    for (std::size_t index = 0; index < variants.size(); ++index)
      for (const Trial& trial : compareWithAnchors(variants[index], found[index].second.comparison))
        add(variants[index], trial, true);
    for (std::size_t index = 0; index < found.size(); ++index)
      explain(*found[index].first, found[index].second, night.checks[index]);
    runControl();
    confirmChangePoints();
    state.head = head.hash;
  }

private:
  void findLast() {
    if (state.head.empty())
      return;
    night.last = repository.find(state.head);
    if (!night.last) {
      startAnew("is no longer in the repository");
    } else if (!repository.isAncestor(state.head, head.hash)) {
      night.notes.push_back(fmt::format("The branch was rewritten: {} is no ancestor of the head.",
                                        shortHash(state.head)));
      state.anchors.clear();
    }
  }

  void startAnew(const std::string& why) {
    night.notes.push_back(
        fmt::format("The last commit measured, {}, {}, so this is a new baseline.",
                    shortHash(state.head), why));
    night.hasGap = true;
    night.last.reset();
    state.anchors.clear();
  }

  Trial compareWithLast(Trials& trials) {
    if (night.last) {
      farm.say(fmt::format("measuring {} against {}", shortHash(head.hash), shortHash(state.head)));
      const Trial trial = bisect::trialOf(
          trials.measure(trials.build({*night.last, head}), {.purpose = Purpose::Night}), 0, 1);
      const auto& [base, own] = trial.comparison.subjects;
      if (base.commit == state.head && (base.isBuilt() || !own.isBuilt()))
        return trial;
      startAnew("no longer builds");
    }
    farm.say(fmt::format("measuring {} as the baseline", shortHash(head.hash)));
    return bisect::trialOf(trials.measure(trials.build({head}), {.purpose = Purpose::Night}), 0, 0);
  }

  /// Each workload has its own anchor: the head of the last night on which it moved. So a change
  /// alarms once, and one workload's steps hide no other's creep.
  std::vector<Trial> compareWithAnchors(Trials& trials, const judge::Comparison& overnight) {
    const std::uint32_t oldest = farm.suite().nightly.anchorNights;
    std::map<std::string, State::Anchor>& anchors = state.anchors[trials.variant()];
    std::set<std::string> renewed = movedWorkloads(overnight);
    std::map<std::string, std::vector<std::string>> byCommit;
    for (const std::string& workload : workloads) {
      State::Anchor& anchor = anchors[workload];
      if (oldest > 0 && !anchor.commit.empty() && anchor.commit != state.head &&
          !renewed.contains(workload))
        byCommit[anchor.commit].push_back(workload);
      if (anchor.commit.empty() || ++anchor.nights >= oldest)
        renewed.insert(workload);
    }

    std::vector<Trial> found;
    for (const auto& [hash, named] : byCommit) {
      if (const std::optional<git::Commit> commit = repository.find(hash)) {
        farm.say(fmt::format("measuring {} against the anchor {}", shortHash(head.hash),
                             shortHash(hash)));
        Trial trial = trials.compare(*commit, head, {Purpose::Anchor, named});
        if (trial.comparison.subjects[judge::Base].isBuilt()) {
          renewed.merge(dropFailures(trial.comparison));
          renewed.merge(movedWorkloads(trial.comparison));
          found.push_back(trial);
          continue;
        }
      }
      night.notes.push_back(
          fmt::format("The anchor {} can no longer be built, and is replaced.", shortHash(hash)));
      renewed.insert(named.begin(), named.end());
    }
    for (const std::string& workload : renewed)
      anchors[workload] = {head.hash};
    return found;
  }

  void explain(Trials& trials, const Trial& trial, Check& check) {
    auto targets = bisect::targetsIn(trial.comparison, *trial.run);
    if (targets.empty())
      return;
    const git::Commit good = *repository.find(trial.comparison.subjects[judge::Base].commit);
    if (repository.isAncestor(head.hash, good.hash)) {
      night.notes.emplace_back("The branch moved backwards, so there is no commit to blame.");
      return;
    }
    while (!targets.empty()) {
      check.bisections.push_back(bisect::bisectFirst(trials, good, head, targets, {}));
      for (const std::string& workload : check.bisections.back().workloads)
        if (isAcknowledged(check.bisections.back(), trial.comparison, workload))
          check.accepted.insert(workload);
    }
  }

  /// Each step must be, by any of its commits, for each case of the workload that regressed.
  bool isAcknowledged(const bisect::Bisection& bisection, const judge::Comparison& comparison,
                      const std::string& workload) const {
    const history::Acknowledgements acknowledgements(farm.store().path());
    const auto covers = [&](const judge::Row& row) {
      return std::ranges::all_of(bisection.steps, [&](const bisect::Step& step) {
        return std::ranges::any_of(step.commits, [&](const git::Commit& commit) {
          return acknowledgements.covers(commit.hash, workload,
                                         row.size > 0 ? std::to_string(row.size) : row.file);
        });
      });
    };
    return !bisection.fork && (bisection.target.workload != workload || covers(bisection.target)) &&
           std::ranges::all_of(comparison.rows, [&](const judge::Row& row) {
             return row.workload != workload || row.verdict != Verdict::Regressed || covers(row);
           });
  }

  void runControl() {
    farm.say("measuring two copies of " + shortHash(head.hash) + " as a control");
    Trials& trials = variants.front();
    std::vector<plan::Install> installs = trials.build({head});
    installs.push_back(farm.copyOf(installs.front()));
    night.control = controlOf(
        bisect::trialOf(trials.measure(installs, {.purpose = Purpose::Control}), 0, 1).comparison);
  }

  void confirmChangePoints() {
    std::size_t done = 0;
    for (history::Unconfirmed& point : history::unconfirmed(
             history::buildHistory(farm.store(), {.suite = night.suite, .branch = head.hash}))) {
      const auto trials = std::ranges::find(variants, point.variant, &Trials::variant);
      const auto base = repository.find(point.base);
      const auto tip = repository.find(point.head);
      std::erase_if(point.workloads, [&](const std::string& name) {
        return std::ranges::count(workloads, name) == 0;
      });
      if (trials == variants.end() || !base || !tip || point.workloads.empty())
        continue;
      if (++done > maxConfirmations)
        return;
      farm.say(fmt::format("confirming a change point between {} and {}", shortHash(base->hash),
                           shortHash(tip->hash)));
      trials->compare(*base, *tip, {.named = point.workloads});
    }
  }

  farm::Farm& farm;
  const git::Repository& repository;
  Night& night;
  const git::Commit& head;
  State& state;
  std::vector<Trials> variants;
  std::vector<std::string> workloads;
};

} // namespace

Night watch(farm::Farm& farm, const std::string& branch, const git::Commit& head, State& state) {
  Night night{.suite = farm.suite().name, .branch = branch, .head = head};
  State next = state;
  try {
    Watch(farm, night, next).run();
  } catch (const farm::Stopped& stop) {
    night.stopReason = stop.what();
  }
  if (next.head == head.hash)
    state = std::move(next);
  return night;
}

} // namespace irfarm::nightly
