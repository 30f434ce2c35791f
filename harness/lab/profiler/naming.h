#pragma once

#include "harness/lab/profiler/recording.h"
#include "harness/model/run.h"

namespace irfarm::profiler {

/// The counts have only their round, which is the place of their recording, and their stack and
/// time.
model::Profiles nameProfiles(const std::vector<RawProfile>& recordings);

} // namespace irfarm::profiler
