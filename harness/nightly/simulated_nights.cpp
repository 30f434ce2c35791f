#include "harness/nightly/simulated_nights.h"

#include "harness/nightly/accounts.h"
#include "harness/nightly/remembered.h"
#include "harness/nightly/simulated_project.h"
#include "harness/nightly/watch.h"

#include <fmt/format.h>

namespace irfarm::nightly {
namespace {

using Kind = Patch::Kind;
constexpr std::size_t workloadCount = SimulatedProject::workloadCount;

class Player {
public:
  explicit Player(std::uint64_t seed) : seed(seed), random(seed), project(Random(seed).fork(1)) {}

  Tally play(std::size_t nights) {
    runNight();
    for (tonight = 1; tonight < nights; ++tonight) {
      workADay();
      meddle();
      runNight();
    }
    tally.owed = pending.size();
    return tally;
  }

private:
  bool chance(unsigned percent) { return random.below(100) < percent; }
  const SimulatedProject::Node& tip() const { return project.nodes.at(project.head); }

  Patch nextPatch() {
    const std::size_t workload = random.below(workloadCount);
    if (!tip().builds && chance(60))
      return {Kind::MendsBuild};
    if (tip().fails[workload] && chance(15))
      return {Kind::MendsCase, workload};
    if (chance(2))
      return {chance(50) ? Kind::BreaksBuild : Kind::BreaksCase, workload};
    // No measurement can see a slowdown and a gain that cancel within one range.
    if (chance(8) && !isReverting[workload])
      return {Kind::Slows, workload, 1.08 + 0.01 * static_cast<double>(random.below(60))};
    if (chance(6) && tip().costs[workload] > 1.05 &&
        std::ranges::none_of(pending, [&](std::size_t each) {
          return project.patches[each].workload == workload;
        })) {
      isReverting[workload] = true;
      return {Kind::Reverts, workload, 1 / tip().costs[workload]};
    }
    return {};
  }

  void workADay() {
    for (auto count = random.below(6); count > 0; --count) {
      const Patch patch = nextPatch();
      project.commit(patch, chance(10));
      if (patch.kind != Kind::Slows)
        continue;
      ++tally.planted;
      pending.insert(project.patches.size() - 1);
      if (chance(20)) {
        acknowledgements.push_back({.commit = project.head, .date = now()});
        intended.insert(project.patches.size() - 1);
      }
    }
    if (chance(8))
      project.rebase(1 + random.below(5), chance(60));
  }

  void meddle() {
    project.speed = 1 + 0.01 * static_cast<double>(random.below(50));
    project.flakeChance = 0.02;
    project.failingCommit =
        chance(4) && ledgers.back().head != project.head ? ledgers.back().head : "";
    project.runsUntilKilled = chance(5) ? static_cast<int>(random.below(8)) : -1;
    if (chance(1))
      project.oldestBuildable = tip().commit.depth - std::min(tip().commit.depth, random.below(3));
    if (chance(3))
      project.names[random.below(workloadCount)] += "'";
    else if (chance(3))
      ++edits[random.below(workloadCount)];
    else if (chance(2))
      ledgers.emplace_back();
  }

  double now() const { return static_cast<double>(tonight); }

  void runNight() {
    std::vector<Case> cases;
    cases.reserve(workloadCount);
    for (std::size_t index = 0; index < workloadCount; ++index)
      cases.push_back({"", project.names[index], "1", 1 + index + workloadCount * edits[index]});
    RememberingGraph graph(project);
    for (const State& each : ledgers)
      graph.add(each.commits);
    State state = openAccounts(cases, ledgers.back(), std::span(ledgers).first(ledgers.size() - 1),
                               graph, project.head);
    if (!isSettled(state, project.head, acknowledgements, graph)) {
      const Night night = watch({graph,
                                 {&project},
                                 acknowledgements,
                                 10,
                                 now(),
                                 [] { return std::vector<history::Unconfirmed>(); }},
                                tip().commit, state);
      // It may also be killed before it has written anything.
      if (tonight > 0 && chance(2))
        return;
      checkBlame(night);
      if (!night.stopReason.empty() || !night.isHeadBuilt)
        return;
      checkNothingIsLost(night, state);
      acknowledgeGaps(night);
    }
    state.head = project.head;
    graph.remember(state);
    ledgers.back() = stateIn(toText(state));
  }

  void fault(const std::string& text) {
    tally.faults.push_back(fmt::format("seed {}, night {}: {}", seed, tonight, text));
  }

  void checkBlame(const Night& night) {
    for (const Check& check : night.checks)
      for (const bisect::Bisection& bisection : check.bisections)
        for (const bisect::Step& step : bisection.steps) {
          bool hasCause = false;
          for (const git::Commit& commit : step.commits) {
            const std::size_t index = project.nodes.at(commit.hash).patch;
            const Patch& patch = project.patches[index];
            if ((patch.kind != Kind::Slows && patch.kind != Kind::BreaksCase) ||
                std::ranges::count(bisection.workloads, project.names[patch.workload]) == 0)
              continue;
            hasCause = true;
            if (patch.kind == Kind::BreaksCase || pending.erase(index) == 0)
              continue;
            ++tally.reported;
            tally.named += step.kind == bisect::Step::Kind::Confirmed;
            if (!night.alarms() && !intended.contains(index))
              fault(commit.hash + " was found, but raised no alarm");
          }
          if (!hasCause && step.commits.back().hash != project.failingCommit)
            fault(fmt::format("{} and {} more were blamed for a {} of {} from {} to {}",
                              step.commits.back().hash, step.commits.size() - 1,
                              bisection.target.failures.empty() ? "slowdown" : "failure",
                              bisection.target.workload, bisection.good.hash, bisection.bad.hash));
        }
  }

  void checkNothingIsLost(const Night& night, const State& state) {
    std::set<std::size_t> owed;
    for (std::size_t workload = 0; workload < workloadCount; ++workload) {
      const Account& account = state.accounts[workload];
      isReverting[workload] &= !account.debts.empty();
      for (const Debt& debt : account.debts)
        for (const std::size_t patch :
             project.patchesBetween(debt.from, debt.isOpen() ? project.head : debt.to))
          if (project.patches[patch].workload == workload)
            owed.insert(patch);
    }
    std::erase_if(pending, [&](std::size_t patch) {
      if (owed.contains(patch))
        return false;
      if (excused.contains(patch))
        ++tally.excused;
      else
        fault(fmt::format("a slowdown of {} was lost; the night was {}",
                          project.names[project.patches[patch].workload],
                          stats::verdictName(night.verdict())));
      return true;
    });
  }

  void acknowledgeGaps(const Night& night) {
    for (const auto& [item, debt] : night.owed)
      if (!debt.isOpen() && chance(15)) {
        acknowledgements.push_back({.commit = debt.to, .date = now() + 0.5, .from = debt.from});
        for (const std::size_t patch : project.patchesBetween(debt.from, debt.to)) {
          excused.insert(patch);
          intended.insert(patch);
        }
      }
  }

  std::uint64_t seed;
  Random random;
  SimulatedProject project;
  std::size_t tonight = 0;
  std::vector<State> ledgers{1}; ///< The last is in use.
  std::vector<history::Acknowledgement> acknowledgements;
  std::array<std::uint64_t, workloadCount> edits{};
  std::array<bool, workloadCount> isReverting{};
  // Patches.
  std::set<std::size_t> pending;
  std::set<std::size_t> intended;
  std::set<std::size_t> excused;
  Tally tally;
};

} // namespace

Tally playNights(std::uint64_t seed, std::size_t nights) { return Player(seed).play(nights); }

} // namespace irfarm::nightly
