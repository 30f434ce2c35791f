#pragma once

#include "harness/bisect/result.h"
#include "harness/bisect/target.h"
#include "harness/bisect/trials.h"

namespace irfarm::bisect {

struct Options {
  bool firstParent = false; ///< Name a merge, rather than a commit of its branch.
  bool isFresh = false;     ///< Use no stored samples.
};

/// Follows the first of `targets`, which are as targetsIn gives them. It takes that one out, and
/// every other that the same culprit accounts for.
Bisection bisectFirst(Trials& trials, const git::Commit& good, const git::Commit& bad,
                      std::vector<std::pair<double, Target>>& targets, const Options& options);

/// Compares the two under each of the suite's subjects, and follows the cheapest regression.
Inquiry inquire(farm::Farm& farm, const git::Commit& good, const git::Commit& bad,
                const Options& options);

} // namespace irfarm::bisect
