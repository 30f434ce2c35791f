#include "harness/base/stats/rule.h"

#include "harness/base/stats/tuning.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace irfarm::stats {

std::string_view verdictName(Verdict verdict) {
  constexpr std::array names{"regressed",    "failed",   "missing",
                             "inconclusive", "improved", "unchanged"};
  return names[static_cast<std::size_t>(verdict)];
}

std::vector<std::uint32_t> looks(std::uint32_t least, std::uint32_t most) {
  // All even, so that the order within pairs is balanced at each.
  constexpr std::array<std::uint64_t, 11> early{6, 8, 12, 18, 28, 42, 60, 90, 134, 200, 300};
  std::vector<std::uint32_t> counts{least};
  for (std::uint64_t index = 0, count = 0; counts.back() < most; ++index) {
    count = index < early.size() ? early[index] : count + count / 4 * 2;
    if (count > least)
      counts.push_back(static_cast<std::uint32_t>(std::min<std::uint64_t>(count, most)));
  }
  return counts;
}

double strictLevel(std::size_t series, std::size_t looks) {
  return tuning::falseAlarmRate / static_cast<double>(std::max<std::size_t>(series * looks, 1));
}

Verdict judgeRatio(const Estimate& logRatio, double threshold, double level) {
  const double bound = std::log1p(threshold);
  if (std::abs(logRatio.value) > bound) {
    const auto [low, high] = logRatio.interval(level);
    if (low > tuning::biasMargin * bound)
      return Verdict::Regressed;
    return high < -tuning::biasMargin * bound ? Verdict::Improved : Verdict::Inconclusive;
  }
  const auto [low, high] = logRatio.interval(tuning::ordinaryLevel);
  return low >= -bound && high <= bound ? Verdict::Unchanged : Verdict::Inconclusive;
}

Verdict judgeExact(double base, double head, double threshold) {
  if (std::abs(head - base) <= threshold * std::min(std::abs(base), std::abs(head)))
    return Verdict::Unchanged;
  return head > base ? Verdict::Regressed : Verdict::Improved;
}

} // namespace irfarm::stats
