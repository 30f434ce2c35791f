#include "harness/inquire/shrink/slowdown.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/inquire/shrink/tuning.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::shrink {
namespace {

/// Under this ratio, the noise of a single pair could pass the bar.
constexpr double subtleRatio = 1.3;

Timing medianOf(std::vector<Timing> timings) {
  Timing median;
  for (const Timing& timing : timings)
    if (!timing.failure.empty())
      median.failure = timing.failure;
  for (double Timing::* const side : {&Timing::base, &Timing::head}) {
    std::ranges::sort(timings, {}, side);
    median.*side = timings[timings.size() / 2].*side;
  }
  return median;
}

} // namespace

bool Bar::isPassedBy(const Slowdown& slowdown) const {
  // B may start sooner than A, and must still be slower in all.
  return slowdown.total.failure.empty() && slowdown.excess() >= seconds &&
         slowdown.netHead() >= ratio * slowdown.netBase() &&
         slowdown.total.head - slowdown.total.base >= seconds / 2;
}

Bar barFor(const Slowdown& original) {
  const double least = std::max(tuning::leastSeconds, tuning::startUpShare * original.startUp.head);
  if (original.excess() < least)
    throw InputError(fmt::format(
        "the input shows no slowdown beyond start-up, so there is nothing to shrink: A takes {} "
        "and B {}, but on an empty input they take {} and {}. Without that, B must lose at least "
        "{}.",
        formatSeconds(original.total.base), formatSeconds(original.total.head),
        formatSeconds(original.startUp.base), formatSeconds(original.startUp.head),
        formatSeconds(least)));
  const double half = original.excess() / 2;
  return {std::min(tuning::plainRatio, 1 + (half / std::max(original.netBase(), 1e-6))),
          std::max(least, std::min(tuning::plainSeconds, half))};
}

std::string chooseIdleInput(Measurer& measurer, Language language) {
  for (const std::string& idle : idleInputs(language))
    if (measurer.time(idle, 0).failure.empty())
      return idle;
  return "";
}

Slowdown measureSlowdown(Measurer& measurer, const std::string& text, const std::string& idle,
                         std::size_t rounds) {
  std::vector<Timing> totals(rounds);
  std::vector<Timing> startUps(rounds);
  for (std::size_t round = 0; round < rounds; ++round) {
    totals[round] = measurer.time(text, 0);
    startUps[round] = measurer.time(idle, 0);
  }
  return {medianOf(std::move(totals)), medianOf(std::move(startUps))};
}

Answer testCandidate(Measurer& measurer, const std::string& text, const Timing& startUp, Bar bar) {
  const std::size_t most = bar.ratio < subtleRatio ? 5 : 3;
  // The candidates that pass this cost the most to repeat, and need it least.
  const Bar beyondNoise{tuning::plainRatio, 3 * std::max(tuning::plainSeconds, startUp.head)};
  Answer answer{true, {.startUp = startUp}};
  bool isClear = true;
  for (std::size_t pair = 0; answer.passes && pair < most - (isClear ? 1 : 0); ++pair) {
    answer.slowdown.total = measurer.time(text, startUp.head + bar.seconds);
    answer.passes = bar.isPassedBy(answer.slowdown);
    isClear &= bar.scaled(1.5).isPassedBy(answer.slowdown);
    if (isClear && beyondNoise.isPassedBy(answer.slowdown))
      break;
  }
  return answer;
}

} // namespace irfarm::shrink
