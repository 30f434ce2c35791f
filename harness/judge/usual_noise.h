#pragma once

// A few duets say little about their own noise, so their interval is wide. A case's *usual noise*
// is what its duets showed in earlier runs. A new run takes it along in its plan, and so is judged
// alike wherever it is read.

#include "harness/judge/finding.h"

namespace irfarm::judge {

/// Only the total of a case's first step has one.
bool hasUsualNoise(const model::Workload& workload, model::Step step, const model::Series& series);

/// Pools the duets of `earlier` into each case of `planned` that does the same work. The newest run
/// goes first. False once no case has a use for more.
bool learnUsualNoise(model::Run& planned, const model::Run& earlier);

/// The ratio of `duet`, with a narrower interval at `level` where the usual noise allows that. It
/// does not if these duets, or the machine between them, were much less steady than usual.
stats::Estimate withUsualNoise(const model::Case& item, const Observations& observations,
                               const Finding& duet, double level);

/// How far the machine's speed typically moved from one duet to the next, as the standard deviation
/// of a logarithm. That is a solo pair's noise too. Absent with fewer than two.
double driftOf(const Observations& observations);

} // namespace irfarm::judge
