#include "harness/inquire/nightly/simulated_nights.h"

#include "harness/inquire/nightly/progress.h"
#include "harness/inquire/nightly/remembered.h"
#include "harness/inquire/nightly/run_night.h"
#include "harness/lab/simulated_lab.h"

#include <fmt/format.h>

namespace irfarm::nightly {
namespace {

using lab::Patch;
using lab::SimulatedLab;

using Kind = Patch::Kind;
constexpr std::size_t workloadCount = SimulatedLab::workloadCount;

class Player {
public:
  explicit Player(std::uint64_t seed) : seed(seed), random(seed), project(Random(seed).fork(1)) {}

  Tally play(std::size_t nights) {
    playNight();
    for (tonight = 1; tonight < nights; ++tonight) {
      workADay();
      meddle();
      playNight();
    }
    tally.owed = pending.size();
    return tally;
  }

private:
  bool chance(unsigned percent) { return random.below(100) < percent; }
  const SimulatedLab::Node& tip() const { return project.nodes.at(project.head); }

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
        chance(4) && nightFolders.back().head != project.head ? nightFolders.back().head : "";
    project.runsUntilKilled = chance(5) ? static_cast<int>(random.below(8)) : -1;
    if (chance(1))
      project.oldestBuildable = tip().commit.depth - std::min(tip().commit.depth, random.below(3));
    if (chance(3))
      project.names[random.below(workloadCount)] += "'";
    else if (chance(3))
      ++edits[random.below(workloadCount)];
    else if (chance(2))
      nightFolders.emplace_back();
  }

  double now() const { return static_cast<double>(tonight); }

  void playNight() {
    std::vector<NightCase> cases;
    cases.reserve(workloadCount);
    for (std::size_t index = 0; index < workloadCount; ++index)
      cases.push_back({"", project.names[index], "1", 1 + index + workloadCount * edits[index]});
    RememberingGraph graph(project);
    for (const State& each : nightFolders)
      graph.add(each.commits);
    State state =
        progressFor(cases, nightFolders.back(),
                    std::span(nightFolders).first(nightFolders.size() - 1), graph, project.head);
    if (!isSettled(state, project.head, acknowledgements, graph)) {
      const Night night =
          runNight({graph,
                    {&project},
                    acknowledgements,
                    10,
                    now(),
                    [](std::size_t) { return std::vector<history::Unconfirmed>(); }},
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
    nightFolders.back() = stateIn(toText(state));
  }

  void fault(const std::string& text) {
    tally.faults.push_back(fmt::format("seed {}, night {}: {}", seed, tonight, text));
  }

  void checkBlame(const Night& night) {
    for (const Check& check : night.checks)
      for (const bisect::Bisection& bisection : check.bisections)
        for (const bisect::Blame& blame : bisection.blames) {
          bool hasCause = false;
          for (const git::Commit& commit : blame.commits) {
            const std::size_t index = project.nodes.at(commit.hash).patch;
            const Patch& patch = project.patches[index];
            if ((patch.kind != Kind::Slows && patch.kind != Kind::BreaksCase) ||
                std::ranges::count(bisection.workloads, project.names[patch.workload]) == 0)
              continue;
            hasCause = true;
            if (patch.kind == Kind::BreaksCase || pending.erase(index) == 0)
              continue;
            ++tally.reported;
            tally.named += blame.kind == bisect::Blame::Kind::Confirmed;
            if (!night.alarms() && !intended.contains(index))
              fault(commit.hash + " was found, but raised no alarm");
          }
          if (!hasCause && blame.commits.back().hash != project.failingCommit)
            fault(fmt::format("{} and {} more were blamed for a {} of {} from {} to {}",
                              blame.commits.back().hash, blame.commits.size() - 1,
                              bisection.target.failures.empty() ? "slowdown" : "failure",
                              bisection.target.workload, bisection.good.hash, bisection.bad.hash));
        }
  }

  void checkNothingIsLost(const Night& night, const State& state) {
    std::set<std::size_t> owed;
    for (std::size_t workload = 0; workload < workloadCount; ++workload) {
      const CaseProgress& progress = state.caseProgress[workload];
      isReverting[workload] &= !progress.pendingRanges.empty();
      for (const PendingRange& pending : progress.pendingRanges)
        for (const std::size_t patch :
             project.patchesBetween(pending.from, pending.isOpen() ? project.head : pending.to))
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
    for (const auto& [item, pending] : night.owed)
      if (!pending.isOpen() && chance(15)) {
        acknowledgements.push_back(
            {.commit = pending.to, .date = now() + 0.5, .from = pending.from});
        for (const std::size_t patch : project.patchesBetween(pending.from, pending.to)) {
          excused.insert(patch);
          intended.insert(patch);
        }
      }
  }

  std::uint64_t seed;
  Random random;
  SimulatedLab project;
  std::size_t tonight = 0;
  std::vector<State> nightFolders{1}; ///< The last is in use.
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
