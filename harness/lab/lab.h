#pragma once

// A *lab* measures subjects when it is asked to. `ab`, `bisect` and `nightly` are loops that ask
// one, judge what came back, and decide what to ask next. The real lab is the farm. Tests use one
// that plays recorded noise, and so run those loops in milliseconds.

#include "harness/define/plan/plan.h"
#include "harness/judge/comparison.h"
#include "harness/lab/git/graph.h"

#include <functional>
#include <memory>

namespace irfarm::lab {

/// A comparison of two subjects, and the run that it comes from.
struct Trial {
  std::shared_ptr<const model::Run> run;
  judge::Comparison comparison;
};

/// What to measure of the subjects, and why.
struct Request {
  model::Purpose purpose = model::Purpose::Confirm;
  std::vector<std::string> named; ///< As in plan::Selection.
  plan::Focus focus;
  std::uint32_t maxSamples = 0; ///< As in plan::ExperimentSpec.
  bool isFresh = false;         ///< No earlier sample may be used.
  /// Whether stored samples answer the question. Without it, any of an ordinary run do.
  std::function<bool(const judge::Comparison&)> accepts;
};

class Lab {
public:
  virtual ~Lab() = default;

  /// One run of those commits, the first of which is the baseline, or with none, of the suite's own
  /// subjects. A Control has one commit, and pairs it with a copy of its build. Throws Stopped.
  virtual std::shared_ptr<const model::Run> measure(const std::vector<git::Commit>& commits,
                                                    const Request& request) = 0;
  /// An earlier comparison that answers the request.
  virtual std::optional<Trial> recall(const git::Commit&, const git::Commit&, const Request&) {
    return std::nullopt;
  }
  /// The suite's subject that commits are measured under. Empty if it lists none.
  virtual std::string variant() const = 0;
  /// How many commits are worth measuring at once.
  virtual std::size_t width() const = 0;
  /// Tells the user what is going on.
  virtual void say(const std::string& text) = 0;

  /// Each of `heads` against `base`. Those that cannot be recalled are measured in one run.
  std::vector<Trial> compareAll(const git::Commit& base, const std::vector<git::Commit>& heads,
                                const Request& request);
  Trial compare(const git::Commit& base, const git::Commit& head, const Request& request) {
    return compareAll(base, {head}, request).front();
  }
};

Trial trialOf(std::shared_ptr<const model::Run> run, std::uint32_t base, std::uint32_t head);

} // namespace irfarm::lab
