#pragma once

// Shrinking is a *search* for the smallest input that passes a quick test (slowdown.h). Its stages
// only propose candidates: the generator, or else a reducer and the cutting of repeated structure
// in turn. Inputs that pass are *checkpoints*. The result is the last of those whose full verdict
// is a regression with the original's hot path.

#include "harness/inquire/shrink/growth.h"

namespace irfarm::shrink {

enum class Depth { Functions, Everything };

/// What the stages need of the world.
struct Tools {
  Measurer& measurer;
  /// Has a reducer offer its candidates. Returns why it could not, or nothing.
  std::function<std::string(Search&, Depth)> reduce;
  /// Called with each input that becomes the best.
  std::function<void(const std::string& text)> keep;
  /// Called when a stage starts, and with the search after each of its tests.
  std::function<void(const std::string& stage, const Search*)> show;
};

enum class Ending { Finished, BudgetSpent, Interrupted };

struct Result {
  Ending ending = Ending::Finished;
  std::string text;                   ///< Empty if it was interrupted before the search.
  std::optional<FullVerdict> verdict; ///< None after an interruption.
  Slowdown slowdown;
  std::string hotFunction; ///< The original's cause, which the result has too. It may have none.
  std::optional<Growth> growth;
  std::size_t tests = 0;
  std::vector<std::string> notes;
  bool isInDoubt = false; ///< A reducer could not work, or start-up was not ruled out.
};

/// The budget is for the search, and not for the verdicts before and after it. Throws InputError
/// if a command fails on the original, or that shows no slowdown.
Result shrinkText(const std::string& original, Language language, double budgetSeconds,
                  const Tools& tools);

} // namespace irfarm::shrink
