#include "harness/inquire/shrink/shorten.h"

#include "harness/inquire/shrink/cut.h"
#include "harness/inquire/shrink/tuning.h"

namespace irfarm::shrink {
namespace {

constexpr std::size_t mostStructures = 4;

bool cutPart(Search& search, const Tokens& tokens, const Structure& structure, std::size_t part) {
  const std::size_t units = structure.count();
  const std::size_t count = (units - 2 + part - 1) / part;
  std::vector<std::size_t> places{(units - count) / 2};
  // One unit may be all that matters, as one call among many.
  if (part == 2)
    places.insert(places.end(), {1, units - 1 - count});
  return std::ranges::any_of(places, [&](std::size_t first) {
    return search.improve(cutUnits(tokens, structure, first, count));
  });
}

bool cutAny(Search& search, std::size_t part) {
  const std::string text = search.best().text;
  const Tokens tokens(text, search.language);
  std::vector<Structure> structures = findStructures(tokens);
  structures.resize(std::min(structures.size(), mostStructures));
  for (const Structure& structure : structures) {
    // A small one is worth halving, since a row of calls keeps all their callees in the input.
    if (part > 2 && structure.size() * tuning::finestPart < tokens.size())
      break;
    if (cutPart(search, tokens, structure, part))
      return true;
    // Their lengths may agree by chance.
    if (structure.repeats.size() > 1 &&
        cutPart(search, tokens, {{structure.repeats.front()}}, part))
      return true;
  }
  return false;
}

} // namespace

void shortenRepeats(Search& search, std::size_t finestPart) {
  for (std::size_t part = 2; part <= finestPart;)
    if (!cutAny(search, part))
      part *= 2;
}

} // namespace irfarm::shrink
