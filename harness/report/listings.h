#pragma once

#include "harness/record/record.h"

namespace irfarm::report {

/// What a run will do: its subjects with their programs, and each workload's cases and settings.
std::string planListing(const record::Run& run);

} // namespace irfarm::report
