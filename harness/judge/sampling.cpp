#include "harness/judge/sampling.h"

#include "harness/base/stats/tuning.h"
#include "harness/judge/case_findings.h"
#include "harness/judge/ladders.h"

#include <algorithm>

namespace irfarm::judge {

using namespace model;

namespace {

Mode methodOf(const Evidence& evidence, Track track, bool fitsTwice) {
  Circumstances circumstances = evidence.circumstances(track);
  circumstances.fitsTwice = fitsTwice;
  return chooseMethod(circumstances).mode;
}

/// The mode that the total's verdict comes from.
Mode decidingMode(const Evidence& evidence, Track track) {
  const std::vector<Finding> findings = assess(evidence, track).findings;
  return findings.empty() ? Mode::Interleaved : *findings.front().mode;
}

/// The start-up and three of the sizes that have not failed, or nothing without a ladder.
std::vector<Track> ladderOf(const Evidence& evidence, Track track) {
  const std::vector<Case>& cases = evidence.run().cases;
  const auto own =
      std::ranges::equal_range(cases, cases[track.caseIndex].workload, {}, &Case::workload);
  if (!own.front().startup)
    return {};
  std::vector<Track> ladder;
  for (const Case& item : own) {
    const Track rung{static_cast<std::uint32_t>(&item - cases.data()), track.step, track.head};
    if (item.startup || (!evidence.failed(rung) && !evidence.timeoutBelow(rung)))
      ladder.push_back(rung);
  }
  if (ladder.size() < 4)
    return {};
  std::vector<double> sizes(ladder.size() - 1);
  std::ranges::transform(ladder.begin() + 1, ladder.end(), sizes.begin(), [&](Track rung) {
    return static_cast<double>(cases[rung.caseIndex].size);
  });
  const auto [low, middle, high] = stats::chooseRungs(sizes);
  return {ladder[0], ladder[low + 1], ladder[middle + 1], ladder[high + 1]};
}

/// Whether the growth looks changed but is not yet sure, and `track` has the ladder's fewest
/// rounds.
bool scalingNeeds(const Evidence& evidence, Track track, std::uint32_t rounds) {
  const Workload& workload = evidence.run().workloadOf(track);
  const std::vector<Track> ladder = ladderOf(evidence, track);
  const auto isBehind = [&](Track rung) {
    const Mode mode = decidingMode(evidence, rung);
    return evidence.rounds(rung, mode) < std::min(rounds, looksOf(workload, mode).back());
  };
  if (std::ranges::find(ladder, track) == ladder.end() || std::ranges::any_of(ladder, isBehind))
    return false;
  const SubjectPair subjectPair({&evidence, 0}, {&evidence, track.head});
  std::vector<std::vector<Row>> sizes;
  sizes.reserve(ladder.size());
  for (const Track rung : ladder)
    sizes.push_back(subjectPair.rowsOf({rung.caseIndex, rung.caseIndex}, track.step));
  const std::vector<Row> startup = std::move(sizes.front());
  sizes.erase(sizes.begin());
  return std::ranges::any_of(scalingOf(startup, sizes, workload, track.step, subjectPair.basis),
                             [](const ScalingRow& row) {
                               return row.looksChanged &&
                                      row.verdict == stats::Verdict::Inconclusive;
                             });
}

/// The solo pairs that come before all others.
std::optional<Goal> openingGoal(const Evidence& evidence, Track track, Capacity room) {
  const Workload& workload = evidence.run().workloadOf(track);
  const std::uint32_t solo = evidence.rounds(track, Mode::Interleaved);
  if (solo == 0)
    return Goal{Mode::Interleaved, 1};
  const std::uint32_t least =
      std::min(stats::tuning::leastCheckPairs, looksOf(workload, Mode::Interleaved).back());
  const bool wasOffered =
      evidence.has(track, Mode::Interleaved, 1, 0) || evidence.circumstances(track).isParallel;
  if (workload.mayUseMoreCores && !workload.isSimulated && room.hasSeveralCores && least > 1 &&
      !wasOffered)
    return Goal{Mode::Interleaved, 2, true};
  if (solo < least && methodOf(evidence, track, room.fitsTwice) == Mode::Duet)
    return Goal{Mode::Interleaved, least};
  return std::nullopt;
}

/// The pairs that every file of a project gets. Any more are for `goalsForSums` to ask.
std::optional<Goal> briefGoal(const Evidence& evidence, Track track, Capacity room) {
  const std::vector<Case>& cases = evidence.run().cases;
  const auto place =
      track.caseIndex -
      (std::ranges::lower_bound(cases, cases[track.caseIndex].workload, {}, &Case::workload) -
       cases.begin());
  const std::uint32_t solo = evidence.rounds(track, Mode::Interleaved);
  if (solo == 0)
    return Goal{Mode::Interleaved, 1};
  if (solo == 1 && place % stats::tuning::filesPerCoreTrial == 0 && room.hasSeveralCores &&
      evidence.run().workloadOf(track).mayUseMoreCores)
    return Goal{Mode::Interleaved, 2, true};
  if (evidence.rounds(track, Mode::Duet) < stats::tuning::projectDuets)
    return Goal{Mode::Duet, stats::tuning::projectDuets};
  return std::nullopt;
}

std::optional<Goal> nextLook(const Evidence& evidence, Track track, Mode mode) {
  const std::vector<std::uint32_t> looks = looksOf(evidence.run().workloadOf(track), mode);
  const auto next = std::ranges::upper_bound(looks, evidence.rounds(track, mode));
  return next == looks.end() ? std::nullopt : std::optional(Goal{mode, *next});
}

} // namespace

std::uint32_t leastPairs(const Run& run, Track track) {
  const Workload& workload = run.workloadOf(track);
  const Mode mode = chooseMethod(circumstancesOf(workload, track.step)).mode;
  if (track.head == 0 || mode != Mode::Duet || workload.pairing == Pairing::Duet)
    return looksOf(workload, mode).front();
  return workload.isProject
             ? 1 + stats::tuning::projectDuets
             : workload.minSamples + std::min(stats::tuning::leastCheckPairs,
                                              looksOf(workload, Mode::Interleaved).back());
}

std::optional<Goal> nextGoal(const Evidence& evidence, Track track, Capacity room) {
  if (evidence.failed(track) || evidence.timeoutBelow(track))
    return std::nullopt;
  const Workload& workload = evidence.run().workloadOf(track);
  const Mode method = methodOf(evidence, track, room.fitsTwice);
  if (method == Mode::Duet && evidence.isBrief(track))
    return briefGoal(evidence, track, room);
  if (workload.pairing != Pairing::Duet || method != Mode::Duet)
    if (const std::optional<Goal> goal = openingGoal(evidence, track, room))
      return goal;
  const auto isPossible = [&](Mode mode) {
    return mode == Mode::Duet ? method == Mode::Duet
                              : mode == Mode::Interleaved || room.hasSeveralCores;
  };

  const std::uint32_t rounds = evidence.rounds(track, method);
  const std::vector<std::uint32_t> looks = looksOf(workload, method);
  if (isPossible(method) && rounds < looks.front())
    return nextLook(evidence, track, method);

  const bool needsVerdict = !evidence.run().cases[track.caseIndex].startup;
  if (track.head == 0) {
    const bool lacksWall = needsVerdict && evidence.circumstances(track).isParallel &&
                           evidence.rounds(track, Mode::Multicore) < looks.front();
    return lacksWall && room.hasSeveralCores ? nextLook(evidence, track, Mode::Multicore)
                                             : std::nullopt;
  }
  if (needsVerdict) {
    for (const Goal& goal : assess(evidence, track).wanted)
      if (const std::optional<Goal> possible = isPossible(goal.mode) ? goal
                                               : goal.mode == Mode::Duet
                                                   ? nextLook(evidence, track, method)
                                                   : std::optional<Goal>())
        return possible;
    if (const Flakiness flakiness = flakinessOf(evidence, track);
        flakiness == Flakiness::Possible || flakiness == Flakiness::Likely)
      if (const std::optional<Goal> goal = nextLook(evidence, track, method))
        return goal;
  }
  if (!workload.focusPhase.empty() || ladderOf(evidence, track).empty())
    return std::nullopt;
  const Mode mode = decidingMode(evidence, track);
  return isPossible(mode) && scalingNeeds(evidence, track, evidence.rounds(track, mode))
             ? nextLook(evidence, track, mode)
             : std::nullopt;
}

} // namespace irfarm::judge
