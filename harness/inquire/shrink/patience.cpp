#include "harness/inquire/shrink/patience.h"

#include "harness/inquire/shrink/repeats.h"
#include "harness/inquire/shrink/tuning.h"

namespace irfarm::shrink {

Patience::Patience(const Search& search, double seconds)
    : search(search), seconds(seconds), tests(search.testCount()) {
  look();
}

void Patience::look() {
  weight = search.best().weight;
  const Tokens tokens(search.best().text, search.language);
  const std::size_t irregular = countIrregular(tokens);
  isRepetitive = 10 * irregular < tokens.size();
  // Progress is a fiftieth of all, or of what does not repeat: a last small function counts too.
  if (markWeight != 0 && 50 * weight > 49 * markWeight && 50 * irregular >= 49 * markIrregular)
    return;
  candidates = 0;
  markWeight = weight;
  markIrregular = irregular;
  markSecondsLeft = search.measurer.secondsLeft();
}

bool Patience::isSpent() {
  ++candidates;
  duplicates = search.testCount() == tests ? duplicates + 1 : 0;
  tests = search.testCount();
  if (search.best().weight != weight)
    look();
  return (isRepetitive && candidates >= tuning::patienceCandidates) ||
         duplicates >= tuning::patienceDuplicates ||
         markSecondsLeft - search.measurer.secondsLeft() >= seconds;
}

} // namespace irfarm::shrink
