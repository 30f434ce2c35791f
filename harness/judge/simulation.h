#pragma once

// Runs the real sampling and judging on made-up costs with recorded noise, for tests and
// calibration.

#include "harness/base/support/random.h"
#include "harness/judge/comparison.h"

#include <functional>

namespace irfarm::judge {

/// A run with those subjects, and `workloads` workloads on the default settings, each with `sizes`.
model::Run blankRun(const std::vector<std::string>& subjects, std::uint32_t workloads,
                    const std::vector<std::uint64_t>& sizes, std::uint32_t shards = 1);

/// Given a sample with its place and subject, and the size of its case, sets what it costs.
using CostModel = std::function<void(model::Sample&, double size)>;

/// Samples until every track is done. With `noise`, each pair's CPU times are scaled as in a pair
/// drawn from the recording of that mode, in which both sides did the same work.
void simulate(model::Run& run, const CostModel& cost, std::optional<Random> noise = std::nullopt);

/// Compares the first two subjects.
Comparison compareFirstTwo(const model::Run& run);

} // namespace irfarm::judge
