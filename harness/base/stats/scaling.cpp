#include "harness/base/stats/scaling.h"

#include "harness/base/stats/tuning.h"

#include <algorithm>
#include <cmath>

namespace irfarm::stats {
namespace {

/// One subject's costs on the ladder, less its start-up.
struct Growth {
  std::array<double, 3> sizes;
  std::array<double, 3> net;
  double startup;

  bool measurable() const { return std::ranges::min(net) > 0; }
  /// Given the benefit of the doubt, since noise must not hide a ladder that is large enough.
  bool largeEnough() const {
    const double leastStartup = startup * (1 - 2 * tuning::startupError);
    return measurable() && net[2] + startup - leastStartup >= tuning::startupsNeeded * leastStartup;
  }
  double exponent(std::size_t from, std::size_t to) const {
    return std::log(net[to] / net[from]) / std::log(sizes[to] / sizes[from]);
  }
};

double logarithmicMean(double left, double right) {
  const double gap = std::log(left / right);
  return std::abs(gap) < 1e-9 ? left : (left - right) / gap;
}

/// HEAD's exponent between two rungs minus BASE's. It is a multiple of the difference between the
/// rungs' ratios of net costs, and takes its error from that difference. Carried through the
/// logarithm, the error would grow with the rise itself, as HEAD's lowest net cost nears zero.
Estimate riseOf(const Ladder& ladder, const Growth& base, const Growth& head, std::size_t from,
                std::size_t to) {
  const auto ratio = [&](std::size_t rung) { return head.net[rung] / base.net[rung]; };
  const double scale =
      1 / (std::log(base.sizes[to] / base.sizes[from]) * logarithmicMean(ratio(from), ratio(to)));
  const auto ratioError = [&](std::size_t rung) {
    return Term{scale * (head.net[rung] + head.startup) / base.net[rung],
                ladder.sizes[rung].logRatio};
  };
  const double headWeight = scale * head.startup * (1 / base.net[from] - 1 / base.net[to]);
  const double baseWeight =
      scale * base.startup * (ratio(from) / base.net[from] - ratio(to) / base.net[to]);
  // The start-ups ran as a pair, so the machine's drift moved both alike.
  Estimate rise = weightedSum(
      std::array{ratioError(from), ratioError(to), Term{headWeight, ladder.startupLogRatio},
                 Term{headWeight - baseWeight, known(0, tuning::startupError)}});
  rise.value = head.exponent(from, to) - base.exponent(from, to);
  return rise;
}

} // namespace

std::array<std::size_t, 3> chooseRungs(std::span<const double> sizes) {
  std::array<std::size_t, 3> rungs{0, 0, sizes.size() - 1};
  for (std::size_t rung = 2; rung-- > 0;)
    for (rungs[rung] = rungs[rung + 1] - 1;
         rungs[rung] > rung &&
         sizes[rungs[rung]] * tuning::leastRungRatio > sizes[rungs[rung + 1]];)
      --rungs[rung];
  return rungs;
}

Scaling judgeScaling(const Ladder& ladder) {
  Growth base{.startup = ladder.baseStartup};
  Growth head{.startup = ladder.baseStartup * std::exp(ladder.startupLogRatio.value)};
  for (std::size_t index = 0; index < ladder.sizes.size(); ++index) {
    const LadderSize& rung = ladder.sizes[index];
    base.sizes[index] = head.sizes[index] = rung.size;
    base.net[index] = rung.base - base.startup;
    head.net[index] = rung.base * std::exp(rung.logRatio.value) - head.startup;
  }
  // Steep growth leaves the lowest rung inside the start-up's error. That error then stands in for
  // it, which understates the exponent.
  for (Growth* side : {&base, &head})
    if (const double least = tuning::startupError * side->startup; side->net[1] > 2 * least)
      side->net[0] = std::max(side->net[0], least);

  Scaling scaling;
  if (base.measurable())
    scaling.baseExponent = base.exponent(0, 2);
  if (head.measurable())
    scaling.headExponent = head.exponent(0, 2);
  if (base.measurable() && head.measurable())
    scaling.rise = riseOf(ladder, base, head, 0, 2);
  scaling.superlinear = head.largeEnough() && std::min(head.exponent(0, 1), head.exponent(1, 2)) >
                                                  tuning::superlinearExponent;
  scaling.tooSmall = !base.largeEnough() || !head.largeEnough();
  if (scaling.tooSmall || std::isinf(scaling.rise->error))
    return scaling;

  const Estimate lower = riseOf(ladder, base, head, 0, 1);
  const Estimate upper = riseOf(ladder, base, head, 1, 2);
  const double direction = scaling.rise->value > 0 ? 1 : -1;
  const auto isSure = [&](const Estimate& rise, double level) {
    const auto [low, high] = rise.interval(level);
    return std::min(direction * low, direction * high) > 0;
  };
  scaling.looksChanged =
      std::min(direction * lower.value, direction * upper.value) > tuning::exponentRise;
  if (!scaling.looksChanged)
    scaling.verdict = Verdict::Unchanged;
  else if (isSure(*scaling.rise, tuning::exponentLevel) && isSure(lower, tuning::ordinaryLevel) &&
           isSure(upper, tuning::ordinaryLevel))
    scaling.verdict = direction > 0 ? Verdict::Regressed : Verdict::Improved;
  return scaling;
}

} // namespace irfarm::stats
