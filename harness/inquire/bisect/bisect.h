#pragma once

// A *bisection* follows one regressed series, its *target*, between a good commit and a bad one. It
// *probes* commits in between with just enough samples to tell which side each is on, and then
// compares the suspect with its parent in full. Each place where some of the change came in is a
// Blame.

#include "harness/inquire/bisect/result.h"
#include "harness/inquire/bisect/target.h"
#include "harness/lab/lab.h"

namespace irfarm::bisect {

struct Options {
  bool firstParent = false; ///< Name a merge, rather than a commit of its branch.

  /// Follow every part of the change that passes the threshold, however small beside the rest.
  bool isThorough = false;
  /// Whether a blame's share of that row was acknowledged. It may be empty.
  std::function<bool(const Blame&, const judge::Row&)> isAccepted;
  stats::Verdict sought = stats::Verdict::Regressed;
};

/// Follows the first of `targets`. It takes that one out, and every other that the same commits
/// account for.
Bisection bisectFirst(lab::Lab& lab, const git::Graph& graph, const git::Commit& good,
                      const git::Commit& bad, Targets& targets, const Options& options);

} // namespace irfarm::bisect
