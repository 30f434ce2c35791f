#include "harness/inquire/shrink/growth.h"

#include "harness/inquire/shrink/cut.h"
#include "harness/inquire/shrink/generated.h"

#include <cmath>

namespace irfarm::shrink {
namespace {

/// Shorter executions are noisier, and more of them cost little.
constexpr double quickSeconds = 0.15;

/// An input that differs from the result in its number of units.
struct OtherSize {
  std::string text;
  std::size_t count = 0;
};

/// The same for any place at which the unit is taken to start.
std::string shapeOf(const Tokens& tokens, const Structure& structure) {
  const Repeat& largest = structure.repeats.front();
  std::string shape = tokens.shapes.substr(largest.begin, largest.period);
  std::ranges::sort(shape);
  return shape;
}

/// A longer one if there was any, since its excess stands further above the noise.
OtherSize otherSizeOf(const Tokens& tokens, const Structure& structure,
                      std::span<const Checkpoint> checkpoints) {
  const std::size_t count = structure.count();
  for (std::size_t index = checkpoints.size(); index-- > 0;) {
    const Tokens earlier(checkpoints[index].text, tokens.language);
    const std::vector<Structure> found = findStructures(earlier);
    if (!found.empty() && 2 * found.front().count() >= 3 * count &&
        shapeOf(earlier, found.front()) == shapeOf(tokens, structure))
      return {checkpoints[index].text, found.front().count()};
  }
  return {cutUnits(tokens, structure, std::max<std::size_t>(count / 4, 1), count / 2),
          count - (count / 2)};
}

OtherSize otherSizeOf(generate::ShardSpec request, const std::string& original) {
  // Beyond the original's size, a command may never end.
  const std::uint64_t size = request.size;
  for (const std::uint64_t other : {2 * size, size / 2}) {
    request.size = other;
    if (std::optional<std::string> text = generateText(request, original.size()))
      return {std::move(*text), generate::shardSize(request)};
  }
  return {};
}

std::optional<double> exponentOf(Measurer& measurer, const Checkpoint& result, std::size_t count,
                                 const OtherSize& other, const std::string& idle) {
  if (count == 0 || other.count == 0 || other.count == count)
    return std::nullopt;
  // The sizes take turns, so that a drift in the machine's speed cancels.
  std::vector<double> ratios(result.slowdown.total.head < quickSeconds ? 7 : 3);
  for (double& ratio : ratios) {
    const Slowdown own = measureSlowdown(measurer, result.text, idle, 1);
    const Slowdown theirs{measurer.time(other.text, 0), own.startUp};
    if (!own.total.failure.empty() || !theirs.total.failure.empty())
      return std::nullopt;
    ratio = own.excess() > 0 ? theirs.excess() / own.excess() : 0;
  }
  std::ranges::sort(ratios);
  const double median = ratios[ratios.size() / 2];
  if (median <= 0)
    return std::nullopt;
  return std::log(median) / std::log(static_cast<double>(other.count) / static_cast<double>(count));
}

} // namespace

std::optional<Growth> measureGrowth(Measurer& measurer, Language language,
                                    std::span<const Checkpoint> checkpoints,
                                    const std::string& idle) {
  const Checkpoint& result = checkpoints.back();
  const Tokens tokens(result.text, language);
  const std::vector<Structure> structures = findStructures(tokens);
  const bool repeats = !structures.empty() && 4 * structures.front().size() >= tokens.size();
  Growth growth;
  OtherSize other;
  if (const auto origin = originOf(result.text)) {
    growth.count = generate::shardSize(*origin);
    growth.noun = generate::family(origin->family).unit;
    other = otherSizeOf(*origin, checkpoints.front().text);
  } else if (repeats) {
    growth.count = structures.front().count();
    other = otherSizeOf(tokens, structures.front(), checkpoints);
  } else {
    return std::nullopt;
  }
  if (repeats) {
    std::vector<Repeat> places = structures.front().repeats;
    std::ranges::sort(places, {}, &Repeat::begin);
    for (const Repeat& place : places)
      growth.unit.push_back(unitText(tokens, place));
  }
  growth.otherCount = other.count;
  growth.exponent = exponentOf(measurer, result, growth.count, other, idle);
  return growth;
}

} // namespace irfarm::shrink
