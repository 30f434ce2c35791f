#include "harness/stats/scaling.h"

#include "harness/stats/tuning.h"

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
  bool largeEnough() const { return measurable() && net[2] >= tuning::startupsNeeded * startup; }
  double exponent(std::size_t from, std::size_t to) const {
    return std::log(net[to] / net[from]) / std::log(sizes[to] / sizes[from]);
  }
};

/// The change of exponent from the first rung to the last, with errors carried to first order.
Estimate riseOf(const Ladder& ladder, const Growth& base, const Growth& head) {
  const double span = std::log(base.sizes[2] / base.sizes[0]);
  const auto ratioError = [&](std::size_t rung) {
    return Term{(1 + head.startup / head.net[rung]) / span, ladder.rungs[rung].logRatio};
  };
  const auto startupError = [&](const Growth& side) {
    return Term{side.startup * (1 / side.net[0] - 1 / side.net[2]) / span,
                known(0, tuning::startupError)};
  };
  Estimate rise =
      weightedSum(std::array{ratioError(0), ratioError(2), startupError(base), startupError(head)});
  rise.value = head.exponent(0, 2) - base.exponent(0, 2);
  return rise;
}

} // namespace

Scaling judgeScaling(const Ladder& ladder) {
  Growth base{.startup = ladder.baseStartup};
  Growth head{.startup = ladder.headStartup};
  for (std::size_t index = 0; index < ladder.rungs.size(); ++index) {
    const Rung& rung = ladder.rungs[index];
    base.sizes[index] = head.sizes[index] = rung.size;
    base.net[index] = rung.base - base.startup;
    head.net[index] = rung.base * std::exp(rung.logRatio.value) - head.startup;
  }

  Scaling scaling;
  if (base.measurable())
    scaling.baseExponent = base.exponent(0, 2);
  if (head.measurable())
    scaling.headExponent = head.exponent(0, 2);
  if (base.measurable() && head.measurable())
    scaling.rise = riseOf(ladder, base, head);
  scaling.superlinear = head.largeEnough() && std::min(head.exponent(0, 1), head.exponent(1, 2)) >
                                                  tuning::superlinearExponent;
  scaling.tooSmall = !base.largeEnough() || !head.largeEnough();
  if (scaling.tooSmall || std::isinf(scaling.rise->error))
    return scaling;

  const double lower = head.exponent(0, 1) - base.exponent(0, 1);
  const double upper = head.exponent(1, 2) - base.exponent(1, 2);
  const auto [low, high] = scaling.rise->interval(tuning::exponentLevel);
  if (std::min(lower, upper) > tuning::exponentRise)
    scaling.verdict = low > 0 ? Verdict::Regressed : Verdict::Inconclusive;
  else if (std::max(lower, upper) < -tuning::exponentRise)
    scaling.verdict = high < 0 ? Verdict::Improved : Verdict::Inconclusive;
  else
    scaling.verdict = Verdict::Unchanged;
  return scaling;
}

} // namespace irfarm::stats
