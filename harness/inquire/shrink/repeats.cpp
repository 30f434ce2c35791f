#include "harness/inquire/shrink/repeats.h"

#include "harness/base/support/text.h"
#include "harness/inquire/shrink/tuning.h"

#include <algorithm>
#include <set>

namespace irfarm::shrink {
namespace {

/// Grouping is quadratic in them, and the smaller ones are not worth a measurement.
constexpr std::size_t mostRepeats = 256;

/// Moves its start to where a reader would put it: the least indented line of the first unit that
/// closes nothing, or else after a separator.
Repeat aligned(const Tokens& tokens, std::size_t begin, std::size_t end, std::size_t period) {
  const auto rank = [&](std::size_t index) {
    const std::string_view gap = tokens.before(index + period);
    const char previous = tokens.shapes[index + period - 1];
    if (tokens.shapes[index] != '}' && tokens.startsLine(index + period))
      return std::pair(0, gap.size() - gap.rfind('\n'));
    return std::pair<int, std::size_t>(previous == ';' ? 1 : previous == ',' ? 2 : 3, 0);
  };
  std::size_t best = begin;
  for (std::size_t index = begin; index < begin + period; ++index)
    best = rank(index) < rank(best) ? index : best;
  return {best, period, (end - best) / period};
}

/// A repeat spans several periods, so one probe in each period finds it, and the time is n log n.
std::vector<Repeat> findRepeats(const Tokens& tokens) {
  const std::string& shapes = tokens.shapes;
  std::vector<Repeat> repeats;
  std::set<std::pair<std::size_t, std::size_t>> extents;
  // For each token, 1 plus the index of the latest repeat that holds it.
  std::vector<std::uint32_t> holders(shapes.size());
  const std::size_t longest =
      std::min(tuning::longestUnitTokens, shapes.size() / tuning::leastRepeats);
  for (std::size_t period = 1; period <= longest; ++period)
    for (std::size_t at = 0; at + period < shapes.size(); at += period) {
      if (holders[at] != 0) {
        // Within a known repeat, a multiple of its period would only find it again.
        const Repeat& known = repeats[holders[at] - 1];
        if (period % known.period == 0 && at + period < known.end())
          at = known.end() - period;
      }
      std::size_t end = at + period;
      while (end < shapes.size() && shapes[end] == shapes[end - period])
        ++end;
      if (end < at + (2 * period))
        continue;
      std::size_t begin = at;
      while (begin > 0 && shapes[begin - 1] == shapes[begin - 1 + period])
        --begin;
      if (end - begin >= tuning::leastRepeats * period && extents.emplace(begin, end).second) {
        const Repeat& found = repeats.emplace_back(aligned(tokens, begin, end, period));
        std::fill_n(&holders[found.begin], found.size(), repeats.size());
      }
      at = end - (2 * period);
    }
  return repeats;
}

bool belongsTo(const Repeat& repeat, const Structure& structure) {
  const std::size_t count = structure.repeats.front().count;
  return std::max(count, repeat.count) - std::min(count, repeat.count) <= tuning::countTolerance &&
         std::ranges::none_of(structure.repeats, [&](const Repeat& other) {
           return other.begin < repeat.end() && repeat.begin < other.end();
         });
}

/// Neighbours often share a few tokens, such as a comma, and the later one then gives up a unit.
void separate(std::vector<Repeat>& repeats) {
  std::ranges::sort(repeats, {}, &Repeat::begin);
  for (std::size_t index = 1; index < repeats.size(); ++index) {
    Repeat& later = repeats[index];
    const std::size_t taken = repeats[index - 1].end();
    if (later.begin < taken && taken <= later.begin + later.period) {
      later.begin += later.period;
      --later.count;
    }
  }
}

} // namespace

std::size_t Structure::count() const { return std::ranges::min(repeats, {}, &Repeat::count).count; }

std::size_t Structure::size() const {
  std::size_t total = 0;
  for (const Repeat& repeat : repeats)
    total += repeat.size();
  return total;
}

std::vector<Structure> findStructures(const Tokens& tokens) {
  std::vector<Repeat> repeats = findRepeats(tokens);
  separate(repeats);
  std::ranges::sort(repeats, std::greater(), &Repeat::size);
  repeats.resize(std::min(repeats.size(), mostRepeats));
  std::vector<Structure> structures;
  for (const Repeat& repeat : repeats) {
    const auto home = std::ranges::find_if(
        structures, [&](const Structure& structure) { return belongsTo(repeat, structure); });
    (home == structures.end() ? structures.emplace_back() : *home).repeats.push_back(repeat);
  }
  std::ranges::sort(structures, std::greater(), &Structure::size);
  return structures;
}

std::size_t countIrregular(const Tokens& tokens) {
  std::vector<char> isRepeated(tokens.size());
  for (const Repeat& repeat : findRepeats(tokens))
    std::fill_n(&isRepeated[repeat.begin], repeat.size(), 1);
  return std::ranges::count(isRepeated, 0);
}

std::string unitText(const Tokens& tokens, const Repeat& repeat) {
  const std::size_t first = repeat.begin + (repeat.count / 2 * repeat.period);
  const std::size_t start = tokens.offset(first);
  const std::string unit(
      trim(tokens.text.substr(start, tokens.offset(first + repeat.period) - start)));
  const std::string_view gap = tokens.before(first);
  const std::size_t lineStart = gap.rfind('\n');
  return lineStart == std::string_view::npos ? unit : replaced(unit, gap.substr(lineStart), "\n");
}

} // namespace irfarm::shrink
