#pragma once

#include "harness/inquire/ab/ab.h"
#include "harness/inquire/shrink/measurer.h"

namespace irfarm::shrink {

/// As `irfarm ab` does, in a job of its own. No other job may be running in this process.
FullVerdict compareInFull(const ab::Settings& options, bool isTerminal);

/// The total that regressed: CPU time, unless most of the loss is waiting. Null if neither did.
const judge::Row* slowerRowOf(const judge::Comparison& comparison);

} // namespace irfarm::shrink
