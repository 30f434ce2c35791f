#include "harness/inquire/shrink/search.h"

#include "harness/base/support/hash.h"
#include "harness/inquire/shrink/tokens.h"
#include "harness/inquire/shrink/tuning.h"

namespace irfarm::shrink {
namespace {

/// Each must be clearly smaller or quicker than the one before, which bounds their memory.
bool isWorthKeeping(const Checkpoint& checkpoint, const Checkpoint& before) {
  return 5 * checkpoint.weight <= 4 * before.weight ||
         2 * checkpoint.slowdown.excess() <= before.slowdown.excess();
}

} // namespace

Search::Search(Measurer& measurer, Language language, std::string original,
               const Slowdown& slowdown)
    : measurer(measurer), language(language) {
  answers[hashBytes(original)] = true;
  const std::size_t weight = weightOf(original, language);
  kept.push_back({std::move(original), weight, slowdown});
}

void Search::setBar(Bar next) {
  if (next.seconds < bar.seconds)
    std::erase_if(answers, [](const auto& answer) { return !answer.second; });
  bar = next;
}

bool Search::offerAgain(const std::string& text) {
  if (const auto known = answers.find(hashBytes(text)); known != answers.end() && !known->second)
    answers.erase(known);
  return test(text, bar.scaled(tuning::recheckShare));
}

bool Search::improve(const std::string& text) {
  return isSmaller(text, weightOf(text, language)) && offer(text) && best().text == text;
}

bool Search::isSmaller(const std::string& text, std::size_t weight) const {
  return weight < best().weight && text.size() < kept.front().text.size();
}

bool Search::test(const std::string& text, Bar least) {
  const std::uint64_t hash = hashBytes(text);
  if (const auto known = answers.find(hash); known != answers.end())
    return known->second;
  const Answer answer = testCandidate(measurer, text, kept.front().slowdown.startUp, least);
  answers[hash] = answer.passes;
  ++tests;
  sawQuick |= answer.slowdown.total.failure.empty() &&
              answer.slowdown.netHead() < least.seconds * tuning::recheckShare;
  const std::size_t weight = weightOf(text, language);
  const bool isNewBest = answer.passes && isSmaller(text, weight);
  if (isNewBest) {
    if (kept.size() > 1 && !isWorthKeeping(best(), kept[kept.size() - 2]))
      kept.pop_back();
    kept.push_back({text, weight, answer.slowdown});
  }
  onTest(isNewBest);
  return answer.passes;
}

} // namespace irfarm::shrink
