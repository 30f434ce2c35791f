#pragma once

#include "harness/git/graph.h"
#include "harness/judge/comparison.h"
#include "harness/plan/plan.h"

#include <functional>
#include <memory>

namespace irfarm::bisect {

/// A comparison of two commits, and the run that it comes from.
struct Trial {
  std::shared_ptr<const record::Run> run;
  judge::Comparison comparison;
};

/// Compares commits under one of the suite's subjects: on the farm, or in a test's model of it.
class Trials {
public:
  struct Request {
    record::Purpose purpose = record::Purpose::Confirm;
    std::vector<std::string> named; ///< As in plan::Selection.
    plan::Focus focus;
    bool isFresh = false;
    /// Whether stored samples answer the question. Without it, any of an ordinary run do.
    std::function<bool(const judge::Comparison&)> accepts;
  };

  virtual ~Trials() = default;

  virtual const std::string& variant() const = 0;
  /// How many commits are worth probing at once.
  virtual std::size_t width() const = 0;
  virtual void say(const std::string& text) = 0;

  /// Each of `heads` against `base`.
  virtual std::vector<Trial> compareAll(const git::Commit& base,
                                        const std::vector<git::Commit>& heads,
                                        const Request& request) = 0;
  virtual Trial measureAlone(const git::Commit& commit, const Request& request) = 0;
  /// Two copies of one build.
  virtual Trial compareCopies(const git::Commit& commit) = 0;

  Trial compare(const git::Commit& base, const git::Commit& head, const Request& request) {
    return compareAll(base, {head}, request).front();
  }
};

inline Trial trialOf(std::shared_ptr<const record::Run> run, std::uint32_t base,
                     std::uint32_t head) {
  const judge::Evidence evidence(*run);
  return {std::move(run), judge::compare({&evidence, base}, {&evidence, head})};
}

} // namespace irfarm::bisect
