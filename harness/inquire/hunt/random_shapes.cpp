#include "harness/inquire/hunt/random_shapes.h"

#include <algorithm>

namespace irfarm::hunt {
namespace {

using generate::Shape;
using generate::WordKind;
using enum generate::WordKind;
using Words = std::vector<std::string>;

constexpr std::size_t mostWords = 8;

class Picker {
public:
  Picker(const std::string& language, Random& random)
      : all(generate::wordsOf(language)), random(random) {}

  std::string any(WordKind kind) {
    std::vector<std::string_view> names;
    for (const generate::WordInfo& word : all)
      if (word.kind == kind)
        names.push_back(word.name);
    return std::string(names[random.below(names.size())]);
  }

  WordKind kindOf(const std::string& name) const {
    return std::ranges::find(all, name, &generate::WordInfo::name)->kind;
  }

  /// One step, or two of which the first would mean nothing alone.
  Words phrase() {
    const double draw = random.unit();
    if (draw < 0.03)
      return {any(Conversion)};
    if (draw < 0.4)
      return {any(Value)};
    if (draw < 0.62)
      return {any(Address), any(Access)};
    if (draw < 0.7)
      return {any(Access)};
    if (draw < 0.86)
      return {any(Scope)};
    return {any(Condition), any(draw < 0.95 ? Scope : Value)};
  }

  Words surroundings() {
    Words words;
    for (const auto& [chance, kind] : {std::pair(0.1, Value),
                                       {0.1, Address},
                                       {0.25, Scope},
                                       {0.25, Conversion},
                                       {0.1, Conversion}})
      if (random.unit() < chance)
        words.push_back(any(kind));
    return words;
  }

private:
  std::vector<generate::WordInfo> all;
  Random& random;
};

void insert(Shape& shape, std::size_t place, const Words& words) {
  shape.words.insert(shape.words.begin() + static_cast<std::ptrdiff_t>(place), words.begin(),
                     words.end());
}

bool isUsable(const Shape& shape) {
  return shape.words.size() <= mostWords && generate::faultOf(shape).empty();
}

} // namespace

std::vector<std::string> shuffledStructures(const std::string& language, Random& random) {
  Words names{"seq", "seq", "seq", "seq", "seq", "nest", "nest", "nest"};
  for (const generate::WordInfo& word : generate::wordsOf(language))
    if (word.kind == Structure)
      names.emplace_back(word.name);
  for (std::size_t count = names.size(); count > 1; --count)
    std::swap(names[count - 1], names[random.below(count)]);
  return names;
}

Shape randomShape(const std::string& language, const std::string& structure, Random& random) {
  Picker picker(language, random);
  for (;;) {
    Shape start{language, picker.surroundings()};
    start.words.push_back(structure);
    const std::uint64_t phrases =
        structure == "seq" || structure == "nest" ? 1 + random.below(3) : (2 + random.below(8)) / 3;
    // Several tries, or a start that few steps fit would hardly occur.
    for (int attempt = 0; attempt < 50; ++attempt) {
      Shape shape = start;
      for (std::uint64_t count = 0; count < phrases; ++count)
        insert(shape, shape.words.size(), picker.phrase());
      if (isUsable(shape))
        return shape;
    }
  }
}

Shape mutated(const Shape& shape, Random& random) {
  Picker picker(shape.language, random);
  for (;;) {
    Shape next = shape;
    const std::size_t place = random.below(shape.words.size());
    const double draw = random.unit();
    if (draw < 0.45)
      insert(next, place + 1, picker.phrase());
    else if (draw < 0.55)
      insert(next, 0, picker.surroundings());
    else if (const WordKind kind = picker.kindOf(shape.words[place]); draw < 0.9)
      next.words[place] = picker.any(kind);
    else
      next.words.erase(next.words.begin() + static_cast<std::ptrdiff_t>(place));
    if (next != shape && isUsable(next))
      return next;
  }
}

} // namespace irfarm::hunt
