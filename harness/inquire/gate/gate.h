#pragma once

// Answers `compare`. Each case is judged on its newest evidence, from whichever run has it. Where
// that evidence may no longer be the truth, the comparison carries a *doubt*, and cannot pass.

#include "harness/judge/comparison.h"

#include <functional>
#include <memory>

namespace irfarm::gate {

struct Question {
  std::string base;
  std::string head;
  std::string store;
  std::string run;   ///< The start of an id, to use that run alone.
  std::string suite; ///< Empty for any.
};

/// A run, ready to be judged.
struct LoadedRun {
  explicit LoadedRun(model::Run content) : run(std::move(content)), evidence(run) {}
  LoadedRun(const LoadedRun&) = delete;
  LoadedRun& operator=(const LoadedRun&) = delete;

  model::Run run;
  judge::Evidence evidence;
};

struct Answer {
  judge::Comparison comparison;
  std::array<judge::MeasuredSubject, 2> sides;        ///< In the newest runs that it rests on.
  std::vector<std::shared_ptr<const LoadedRun>> runs; ///< Those that `sides` point into.
};

/// Throws InputError if the store lacks what is named.
Answer ask(const Question& question, const std::function<void(const std::string&)>& warn);

} // namespace irfarm::gate
