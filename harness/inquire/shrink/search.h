#pragma once

#include "harness/inquire/shrink/slowdown.h"

#include <map>

namespace irfarm::shrink {

/// An input that passed the test.
struct Checkpoint {
  std::string text;
  std::size_t weight = 0;
  Slowdown slowdown;
};

/// What every stage offers its candidates to. It tests each once, and keeps the smallest.
class Search {
public:
  Search(Measurer& measurer, Language language, std::string original, const Slowdown& slowdown);

  void setBar(Bar next);
  /// Whether the candidate still shows the slowdown. Throws as Measurer does.
  bool offer(const std::string& text) { return test(text, bar); }
  /// For the best as a reducer prints it. It has passed before, and noise must not refuse it now.
  bool offerAgain(const std::string& text);
  /// Whether the candidate is smaller than the best, and has taken its place.
  bool improve(const std::string& text);

  const Checkpoint& best() const { return kept.back(); }
  /// From the original to the best, thinned out.
  const std::vector<Checkpoint>& checkpoints() const { return kept; }
  std::size_t testCount() const { return tests; }
  /// Whether the commands accepted some candidate and it was not slow. If so, the slowdown depends
  /// on the input.
  bool sawQuickInput() const { return sawQuick; }

  Measurer& measurer;
  const Language language;
  /// Called after each test.
  std::function<void(bool isNewBest)> onTest = [](bool) {};

private:
  bool test(const std::string& text, Bar least);
  bool isSmaller(const std::string& text, std::size_t weight) const;

  Bar bar;
  std::vector<Checkpoint> kept;
  std::map<std::uint64_t, bool> answers; ///< By the text's hash.
  std::size_t tests = 0;
  bool sawQuick = false;
};

} // namespace irfarm::shrink
