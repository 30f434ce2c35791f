#include "harness/base/stats/change_points.h"

#include "harness/base/stats/tuning.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace irfarm::stats {
namespace {

using Values = std::span<const double>;

/// Fewer values than this say too little about their own noise.
constexpr std::size_t fewestForNoise = 6;
constexpr std::size_t fewestForMemory = 15;

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// From the differences between values `lag` apart. At a short lag, a step of any size makes only a
/// few outliers.
double noiseAt(Values values, std::size_t lag) {
  std::vector<double> differences;
  for (std::size_t index = lag; index < values.size(); ++index)
    differences.push_back(values[index] - values[index - lag]);
  return robustSpread(std::move(differences)) / std::numbers::sqrt2;
}

/// The unit that the values were rounded to, if they flicker by it. Else 0.
double flickerOf(Values values) {
  double unit = HUGE_VAL;
  for (std::size_t index = 1; index < values.size(); ++index)
    if (const double size = std::abs(values[index] - values[index - 1]); size > 0)
      unit = std::min(unit, size);
  std::array<std::size_t, 2> flips{};
  for (std::size_t index = 1; index < values.size(); ++index)
    if (const double change = values[index] - values[index - 1];
        change != 0 && std::abs(change) < 1.25 * unit)
      ++flips[change > 0];
  return std::ranges::min(flips) >= 2 ? unit : 0;
}

struct Noise {
  double size = 0;
  double memory = 1; ///< So many values in a row count as one.
};

/// Independent errors differ as much at any lag. Cycles and drifts differ more the further apart
/// they are, and then a step must stand out from all of that.
Noise noiseOf(Values values) {
  const double near = std::max(noiseAt(values, 1), flickerOf(values) / 2);
  Noise noise{near};
  if (values.size() < fewestForMemory ||
      noiseAt(values, tuning::wanderingLag) <= tuning::wanderingRatio * near)
    return noise;
  for (std::size_t lag = 2;
       lag <= std::max(values.size() / tuning::wanderingShare, tuning::wanderingLag);
       lag += 1 + lag / 8)
    if (const double size = noiseAt(values, lag); size > 1.05 * noise.size)
      noise = {size, static_cast<double>(lag)};
  return noise;
}

/// Pulls spikes of one or two values in towards their neighbours. The last value stays, as it may
/// be the start of a change.
std::vector<double> withoutSpikes(Values values, double noise) {
  std::vector<double> calm(values.begin(), values.end());
  for (std::size_t index = 0; index + 1 < values.size(); ++index) {
    const auto reach = std::min<std::size_t>({2, index, values.size() - 1 - index});
    const Values window = values.subspan(index - reach, 2 * reach + 1);
    const double usual = median({window.begin(), window.end()});
    calm[index] = std::clamp(values[index], usual - 2 * noise, usual + 2 * noise);
  }
  return calm;
}

/// The bounds of the segments with the least squared error plus `penalty` for each, both ends
/// included. This is PELT (Killick, Fearnhead and Eckley, 2012).
std::vector<std::size_t> partition(Values values, double penalty) {
  std::vector<double> sums{0};
  for (const double value : values)
    sums.push_back(sums.back() + value - values.front());
  std::vector<double> best(sums.size());
  std::vector<std::size_t> lastStart(sums.size());
  std::vector<std::size_t> starts{0};
  for (std::size_t end = 1; end < sums.size(); ++end) {
    // The sum of squares is the same for every partition, and is left out.
    const auto cost = [&](std::size_t start) {
      const double sum = sums[end] - sums[start];
      return best[start] - sum * sum / static_cast<double>(end - start);
    };
    lastStart[end] = std::ranges::min(starts, {}, cost);
    best[end] = cost(lastStart[end]) + penalty;
    std::erase_if(starts, [&](std::size_t start) { return cost(start) > best[end]; });
    starts.push_back(end);
  }
  std::vector<std::size_t> bounds{values.size()};
  while (bounds.back() > 0)
    bounds.push_back(lastStart[bounds.back()]);
  std::ranges::reverse(bounds);
  return bounds;
}

/// With the segment's own noise, where that is more than the series'.
Estimate levelOf(Values segment, double noise, double memory) {
  const Estimate own = trimmedMean({segment.begin(), segment.end()});
  // A single value may be a spike, which a normal error does not allow for.
  if (segment.size() == 1)
    return known(own.value, 1.5 * noise);
  return known(
      own.value,
      std::max(own.error,
               noise / std::sqrt(std::max(static_cast<double>(segment.size()) / memory, 1.0))));
}

/// How much less squared error a straight line leaves than the segments between `bounds` do.
double gainOfLine(Values values, std::span<const std::size_t> bounds) {
  const auto count = static_cast<double>(bounds.back() - bounds.front());
  const double middle = static_cast<double>(bounds.front() + bounds.back() - 1) / 2;
  double moment = 0;
  double total = 0;
  double gain = 0;
  for (std::size_t segment = 1; segment < bounds.size(); ++segment) {
    double sum = 0;
    for (std::size_t index = bounds[segment - 1]; index < bounds[segment]; ++index) {
      sum += values[index] - values[bounds.front()];
      moment += (static_cast<double>(index) - middle) * values[index];
    }
    gain -= sum * sum / static_cast<double>(bounds[segment] - bounds[segment - 1]);
    total += sum;
  }
  return gain + total * total / count + 12 * moment * moment / (count * (count * count - 1));
}

} // namespace

double robustSpread(std::vector<double> deviations) {
  if (deviations.empty())
    return 0;
  for (double& each : deviations)
    each = std::abs(each);
  // The upper quartile: with a coarse timer, the median is often zero.
  const auto quartile = deviations.begin() + 3 * (std::ssize(deviations) - 1) / 4;
  std::ranges::nth_element(deviations, quartile);
  constexpr double normalQuartile = 1.1503;
  return *quartile / normalQuartile;
}

std::vector<ChangePoint> findChangePoints(Values values, double smallest, double usualNoise) {
  if (values.size() < 2)
    return {};
  const auto [size, memory] = values.size() < fewestForNoise ? Noise{usualNoise} : noiseOf(values);
  const double noise = std::max(size, smallest / 10);
  smallest = std::max(smallest, 1.25 * flickerOf(values));
  const std::vector<double> calm = withoutSpikes(values, noise);
  const double penalty = tuning::segmentPenalty * std::log(std::ssize(values)) * noise * noise;
  std::vector<std::size_t> bounds = partition(calm, penalty);
  const auto segment = [&](std::size_t index) {
    return Values(calm).subspan(bounds[index], bounds[index + 1] - bounds[index]);
  };
  std::vector<Estimate> levels;
  for (std::size_t index = 0; index + 1 < bounds.size(); ++index)
    levels.push_back(levelOf(segment(index), noise, memory));

  // Join the two segments that differ least, until all neighbours differ surely and by enough.
  const double sure = known(0, 1).interval(tuning::changePointLevel).high;
  while (levels.size() > 1) {
    std::vector<double> strengths;
    for (std::size_t index = 1; index < levels.size(); ++index) {
      const Estimate change = difference(levels[index], levels[index - 1]);
      strengths.push_back(std::abs(change.value) / std::max(smallest, sure * change.error));
    }
    const auto weakest = std::ranges::min_element(strengths) - strengths.begin();
    if (strengths[weakest] > 1)
      break;
    bounds.erase(bounds.begin() + weakest + 1);
    levels.erase(levels.begin() + weakest + 1);
    levels[weakest] = levelOf(segment(weakest), noise, memory);
  }

  // Steps in one direction are one gradual change if a line explains them clearly better.
  std::vector<ChangePoint> points;
  const auto rises = [&](std::size_t index) {
    return levels[index].value > levels[index - 1].value;
  };
  for (std::size_t first = 0; first + 1 < levels.size();) {
    const auto isRampTo = [&](std::size_t last) {
      const double saved = penalty * static_cast<double>(last - first - 1);
      return gainOfLine(calm, std::span(bounds).subspan(first, last - first + 2)) + saved >
             4 * noise * noise;
    };
    std::size_t last = first + 1;
    while (last + 1 < levels.size() && rises(last + 1) == rises(last))
      ++last;
    while (last > first + 1 && !isRampTo(last))
      --last;
    ChangePoint point{bounds[last] - 1, bounds[last], levels[first].value,
                      difference(levels[last], levels[first])};
    if (isRampTo(last)) {
      // A segment's level is that of its middle.
      point.from = (bounds[first] + bounds[first + 1] - 1) / 2;
      point.to = (bounds[last] + bounds[last + 1] - 1) / 2;
    }
    points.push_back(point);
    first = last;
  }
  return points;
}

} // namespace irfarm::stats
