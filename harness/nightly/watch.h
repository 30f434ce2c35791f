#pragma once

#include "harness/farm/farm.h"
#include "harness/nightly/ledger.h"
#include "harness/nightly/night.h"

namespace irfarm::nightly {

/// Does a night's building and measuring. It returns what it has even if the job must stop, and
/// moves `state` on to `head` only if it finished and `head` was built.
Night watch(farm::Farm& farm, const std::string& branch, const git::Commit& head, State& state);

} // namespace irfarm::nightly
