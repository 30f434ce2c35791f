#pragma once

#include "harness/bisect/bisect.h"
#include "harness/farm/farm.h"

namespace irfarm::bisect {

/// Compares the two under each of the suite's subjects, and follows the cheapest regression.
Inquiry inquire(farm::Farm& farm, const git::Commit& good, const git::Commit& bad,
                const Options& options);

} // namespace irfarm::bisect
