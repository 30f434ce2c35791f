#include "harness/judge/sampling.h"

#include "harness/judge/assessment.h"

#include <algorithm>

namespace irfarm::judge {

using namespace record;

std::optional<Goal> nextGoal(const Evidence& evidence, Track track, bool duetFits) {
  if (evidence.failed(track) || evidence.timeoutBelow(track))
    return std::nullopt;
  const Workload& workload = evidence.run().workloadOf(track);
  const bool compares = track.head != 0;
  const bool mayLeaveDuet = workload.pairing == Pairing::Auto;
  const bool isDuet = compares && workload.pairing != Pairing::Interleaved &&
                      (!mayLeaveDuet || (duetFits && !evidence.rounds(track, Mode::Interleaved)));
  const Mode mode = isDuet ? Mode::Duet : Mode::Interleaved;

  const std::uint32_t rounds = evidence.rounds(track, mode);
  const std::vector<std::uint32_t> looks = looksOf(workload, mode);
  if (const auto next = std::ranges::lower_bound(looks, rounds);
      next != looks.end() && *next > rounds)
    return Goal{mode, *next};
  if (!compares)
    return std::nullopt;

  const Assessment assessment = assess(evidence, track);
  if (isDuet && mayLeaveDuet && assessment.needsInterleaved)
    return Goal{Mode::Interleaved, looks.front()};
  const bool needsVerdict = !evidence.run().cases[track.caseIndex].startup;
  if (needsVerdict && assessment.undecided && rounds < looks.back())
    return Goal{mode, *std::ranges::upper_bound(looks, rounds)};
  return std::nullopt;
}

} // namespace irfarm::judge
