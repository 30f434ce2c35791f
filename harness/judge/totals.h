#pragma once

// A *total* is one series summed over a workload's files, or over the whole suite. Its noise is far
// less than one file's, so it shows a small change that all of them share. A *project* relies on
// that: each of its many files gets only a few pairs, and their rows are *covered* by the total.

#include "harness/judge/assessment.h"
#include "harness/judge/comparison.h"

namespace irfarm::judge {

/// Replaces the comparison's totals by those of its rows as they are now, and gives covered rows
/// the noise that their project shows.
void addTotals(Comparison& comparison);

/// Once no case needs more for itself: the pairs that would settle a project's sum, check its
/// duets, or judge a file that stands out from the others.
std::map<model::Track, Goal> goalsForSums(const Evidence& evidence);

} // namespace irfarm::judge
