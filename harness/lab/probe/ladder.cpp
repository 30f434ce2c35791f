#include "harness/lab/probe/ladder.h"

#include "harness/lab/probe/tuning.h"

#include <algorithm>
#include <cmath>

namespace irfarm::probe {
namespace {

constexpr int mostSteps = 14;

std::uint64_t scaled(std::uint64_t size, double factor) {
  return std::max<std::uint64_t>(std::llround(static_cast<double>(size) * factor), 1);
}

/// Two digits are easier to read and to type.
std::uint64_t rounded(std::uint64_t size) {
  std::uint64_t step = 1;
  while (size >= 100 * step)
    step *= 10;
  return size / step * step;
}

double neededFor(const Point& point) {
  return std::max(tuning::findingSeconds, tuning::findingLoad * point.idle);
}

} // namespace

double exponentOf(const Point& small, const Point& large) {
  const double noise = 0.04 * small.idle;
  return std::log(std::max(large.net(), noise) / (std::max(small.net(), 0.0) + noise)) /
         std::log(static_cast<double>(large.size) / static_cast<double>(small.size));
}

Execution Ladder::run(const Target& target, double limitSeconds) {
  if (tool.now() >= deadline)
    throw OutOfTime();
  return tool.run(target, limitSeconds);
}

const Execution& Ladder::idleOf(const Target& target, int count) {
  Idle& idle = idles[target.idle()];
  for (; idle.count < count && idle.best.ending == Ending::Ok; ++idle.count) {
    // Parsing or printing that takes this long would drown any pass, and is dear to repeat.
    const double limit =
        target.size == 1 ? std::max(hangSeconds, 60.0) : 0.15 + (4 * startUpOf(target));
    Execution next = run(target.idle(), limit);
    next.seconds = std::max(next.seconds, 1e-4);
    if (idle.count == 0 || next.ending != Ending::Ok || next.seconds < idle.best.seconds)
      idle.best = std::move(next);
  }
  return idle.best;
}

double Ladder::startUpOf(const Target& target) {
  return idleOf({"", {target.shape.language, {"seq"}}, 1, target.isBase}).seconds;
}

double Ladder::limitOf(const Target& target) {
  return tuning::limitSeconds + (tuning::limitLoad * idleOf(target).seconds);
}

std::uint64_t Ladder::screeningSize(const generate::Shape& shape, double scale) {
  constexpr std::uint64_t sample = 200;
  Target target{.shape = shape};
  const double startUp = startUpOf(target);
  const double wanted = scale * std::max(startUp, tuning::leastParseSeconds);
  target.size = rounded(scaled(sample, scale * tuning::firstBytes /
                                           static_cast<double>(tool.bytesOf(shape, sample))));
  if (const Execution& first = idleOf(target);
      first.ending == Ending::Ok && first.seconds - startUp < wanted / 8)
    target.size *= 2;
  if (idleOf(target).ending != Ending::Ok && idleOf(target.at(1)).ending != Ending::Ok)
    return 0;
  while (target.size > 1 &&
         (idleOf(target).ending != Ending::Ok || idleOf(target).seconds - startUp > 3 * wanted))
    target.size = rounded(target.size / 2);
  return idleOf(target, 2).ending == Ending::Ok ? target.size : 0;
}

std::optional<Point> Ladder::measure(const Target& target, double patience) {
  if (idleOf(target).ending != Ending::Ok)
    return std::nullopt;
  Execution execution = run(target, patience * limitOf(target));
  lastOutputBytes = execution.outputBytes;
  if (execution.ending == Ending::TimedOut)
    return std::nullopt;
  if (execution.ending != Ending::Ok)
    throw Failed(target, std::move(execution));
  return Point{target.size, execution.seconds, idleOf(target).seconds};
}

std::optional<Point> Ladder::climb(Target target, std::optional<Point> first, bool needsGrowth) {
  std::optional<Point> below;
  std::uint64_t above = 0;
  std::optional<Point> point = first;
  for (int step = 0; step < mostSteps; ++step) {
    if (point && point->net() >= neededFor(*point))
      return point;
    if (point && below && above == 0 &&
        (needsGrowth ? exponentOf(*below, *point) < tuning::linearExponent
                     : point->net() >= tuning::findingSeconds))
      return needsGrowth ? std::nullopt : point;
    if (point)
      below = point;
    else
      above = target.size;
    const std::uint64_t low = below ? below->size : 0;
    if (above > 0 && above <= low + 1)
      break;
    // Aim as if it were quadratic.
    const double factor =
        below ? std::sqrt(1.3 * neededFor(*below) / std::max(below->net(), 1e-4)) : 0;
    if (above == 0)
      target.size = std::max(low + 1, rounded(scaled(low, std::clamp(factor, 1.7, 3.0))));
    else if (!below)
      target.size = std::max<std::uint64_t>(rounded(scaled(above, step == 0 ? 0.4 : 0.2)), 1);
    else
      target.size = std::clamp(rounded(scaled(low, std::min(std::max(factor, 1.2),
                                                            std::sqrt(static_cast<double>(above) /
                                                                      static_cast<double>(low))))),
                               low + 1, above - 1);
    if (static_cast<double>(tool.bytesOf(target.shape, target.size)) > tuning::mostBytes)
      return std::nullopt;
    if (above == 0 && idleOf(target).ending != Ending::Ok)
      return std::nullopt;
    point = measure(target);
  }
  // One more unit takes it from quick to too slow.
  if (above > 0 && above <= (below ? below->size : 0) + 1 &&
      idleOf(target.at(above)).ending == Ending::Ok)
    if (Execution execution =
            run(target.at(above), std::max(hangSeconds, limitOf(target.at(above))));
        execution.ending != Ending::Ok)
      throw Failed(target.at(above), std::move(execution));
  return std::nullopt;
}

} // namespace irfarm::probe
