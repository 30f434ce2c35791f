#pragma once

#include "harness/measure/workbench.h"

namespace irfarm::measure {

/// Whether the workload's report comes on standard output, which must then go to `job.metrics()`.
bool reportsOnOutput(const suite::Workload& workload);

/// Adds the phases and counters that a successful execution reported, or says why it cannot.
std::optional<Setback> readPhases(suite::PhaseFormat format, const plan::Job& job,
                                  const Workbench::Lane& lane, record::Sample& sample);

/// Makes `invocation` run under cachegrind, with its counts going into `folder`.
void wrapInCachegrind(plan::Invocation& invocation, const fs::path& folder);

/// Puts cachegrind's count over all processes into `sample`, and drops the reported times.
std::optional<Setback> readCachegrind(const fs::path& folder, record::Sample& sample);

} // namespace irfarm::measure
