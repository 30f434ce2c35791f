#include "harness/judge/flakes.h"

#include "harness/base/stats/tuning.h"

#include <cmath>

namespace irfarm::judge {
namespace {

/// The chance that at least `head` of all the failures fall to HEAD, if both sides are alike.
double chanceOf(std::uint32_t base, std::uint32_t head) {
  const double all = base + head;
  double chance = 0;
  double logWays = 0;
  for (std::uint32_t others = 0; others <= base; ++others) {
    chance += std::exp(logWays - all * std::log(2));
    logWays += std::log((all - others) / (others + 1));
  }
  return chance;
}

} // namespace

Flakiness judgeFlakes(const Attempts& attempts, double level, std::uint32_t mostPairs) {
  const auto [base, head] = attempts.failed;
  if (head <= base)
    return Flakiness::Alike;
  const double chance = chanceOf(base, head);
  if (chance < level)
    return Flakiness::Sure;
  if (chance < stats::tuning::ordinaryLevel / 2)
    return Flakiness::Likely;
  // More pairs are worth it if this rate, with one more failure of HEAD, would be significant by
  // the last pair.
  const double scale = static_cast<double>(mostPairs) / attempts.made[1];
  const auto projected = [&](double count) { return static_cast<std::uint32_t>(count * scale); };
  return head > 3 * base && chanceOf(projected(base), projected(head + 1)) < level
             ? Flakiness::Possible
             : Flakiness::Alike;
}

} // namespace irfarm::judge
