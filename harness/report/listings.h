#pragma once

#include "harness/model/run.h"

namespace irfarm::report {

/// What a run will do: its subjects with their programs, and each workload's cases and settings.
std::string planListing(const model::Run& run);

} // namespace irfarm::report
