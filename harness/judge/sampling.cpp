#include "harness/judge/sampling.h"

#include "harness/judge/assessment.h"
#include "harness/judge/case_findings.h"
#include "harness/judge/ladders.h"
#include "harness/stats/tuning.h"

#include <algorithm>

namespace irfarm::judge {

using namespace record;

namespace {

/// Under `auto`, duets go on until a question needs solo pairs, and resume if those dismiss it.
Mode modeOf(const Evidence& evidence, Track track, bool duetFits) {
  const Workload& workload = evidence.run().workloadOf(track);
  if (track.head == 0 || workload.pairing == Pairing::Interleaved)
    return Mode::Interleaved;
  if (workload.pairing == Pairing::Duet)
    return Mode::Duet;
  const std::uint32_t solo = evidence.rounds(track, Mode::Interleaved);
  const bool isDismissed = solo >= workload.minSamples && evidence.rounds(track, Mode::Duet) > 0 &&
                           !assess(evidence, track).needsInterleaved;
  return duetFits && (solo == 0 || isDismissed) ? Mode::Duet : Mode::Interleaved;
}

/// The start-up and the three largest sizes that have not failed, or nothing without a ladder.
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
  ladder.erase(ladder.begin() + 1, ladder.end() - 3);
  return ladder;
}

/// Whether the growth looks changed but is not yet sure, and `track` has the ladder's fewest
/// rounds.
bool scalingNeeds(const Evidence& evidence, Track track, std::uint32_t rounds) {
  const Workload& workload = evidence.run().workloadOf(track);
  const std::vector<Track> ladder = ladderOf(evidence, track);
  const auto isBehind = [&](Track rung) {
    const Mode mode = modeOf(evidence, rung, evidence.rounds(rung, Mode::Duet) > 0);
    return evidence.rounds(rung, mode) < std::min(rounds, looksOf(workload, mode).back());
  };
  if (std::ranges::find(ladder, track) == ladder.end() || std::ranges::any_of(ladder, isBehind))
    return false;
  const Matchup matchup({&evidence, 0}, {&evidence, track.head});
  std::vector<std::vector<Row>> sizes;
  sizes.reserve(ladder.size());
  for (const Track rung : ladder)
    sizes.push_back(matchup.rowsOf({rung.caseIndex, rung.caseIndex}, track.step));
  const std::vector<Row> startup = std::move(sizes.front());
  sizes.erase(sizes.begin());
  return std::ranges::any_of(
      scalingOf(startup, sizes, workload, track.step, matchup.basis), [](const ScalingRow& row) {
        return row.looksChanged && row.verdict == stats::Verdict::Inconclusive;
      });
}

/// A probe is done once its one series is on either side of the threshold, or is not reported.
bool focusNeeds(const Evidence& evidence, Track track) {
  const Workload& workload = evidence.run().workloadOf(track);
  const std::optional<Finding> finding = findFocus(evidence, track);
  return finding && finding->verdict == stats::Verdict::Inconclusive &&
         !stats::isChange(verdictAt(*finding, {workload.threshold, stats::tuning::probeLevel}));
}

} // namespace

std::optional<Goal> nextGoal(const Evidence& evidence, Track track, bool duetFits) {
  if (evidence.failed(track) || evidence.timeoutBelow(track))
    return std::nullopt;
  const Workload& workload = evidence.run().workloadOf(track);
  const Mode mode = modeOf(evidence, track, duetFits);

  const std::uint32_t rounds = evidence.rounds(track, mode);
  const std::vector<std::uint32_t> looks = looksOf(workload, mode);
  if (const auto next = std::ranges::lower_bound(looks, rounds);
      next != looks.end() && *next > rounds)
    return Goal{mode, *next};
  if (track.head == 0)
    return std::nullopt;

  if (!workload.focusPhase.empty())
    return rounds < looks.back() && focusNeeds(evidence, track)
               ? std::optional(Goal{mode, *std::ranges::upper_bound(looks, rounds)})
               : std::nullopt;

  const Assessment assessment = assess(evidence, track);
  if (mode == Mode::Duet && workload.pairing == Pairing::Auto && assessment.needsInterleaved)
    return Goal{Mode::Interleaved, looks.front()};
  const bool needsVerdict = !evidence.run().cases[track.caseIndex].startup;
  if (rounds < looks.back() &&
      ((needsVerdict && assessment.undecided) || scalingNeeds(evidence, track, rounds)))
    return Goal{mode, *std::ranges::upper_bound(looks, rounds)};
  return std::nullopt;
}

} // namespace irfarm::judge
