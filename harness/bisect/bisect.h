#pragma once

#include "harness/bisect/result.h"
#include "harness/bisect/target.h"
#include "harness/bisect/trials.h"

namespace irfarm::bisect {

struct Options {
  bool firstParent = false; ///< Name a merge, rather than a commit of its branch.
  bool isFresh = false;     ///< Use no stored samples.
  /// Follow every part of the change that passes the threshold, however small beside the rest.
  bool isThorough = false;
  /// Whether a step's share of that row was acknowledged. It may be empty.
  std::function<bool(const Step&, const judge::Row&)> isAccepted;
};

/// Follows the first of `targets`. It takes that one out, and every other that the same commits
/// account for.
Bisection bisectFirst(Trials& trials, const git::Graph& graph, const git::Commit& good,
                      const git::Commit& bad, Targets& targets, const Options& options);

} // namespace irfarm::bisect
