#pragma once

#include "harness/measure/workbench.h"

namespace irfarm::measure {

/// Whether the workload's report comes on standard output, which must then go to `job.metrics()`.
bool reportsOnOutput(const suite::Workload& workload);

/// Adds the phases and counters that a successful execution reported, or says why it cannot.
std::optional<Setback> readPhases(const suite::Workload& workload, const plan::Job& job,
                                  const Workbench::Lane& lane, record::Sample& sample);

/// The size of {output}, and of what is named after it, as a.out.dSYM or a.o are. Nothing if there
/// is no such file.
std::optional<double> outputBytes(const plan::Job& job);
/// That size as a counter, which is judged only if the workload gives it a direction.
record::Reading outputReading(const suite::Workload& workload, double bytes);

/// Makes `invocation` run under cachegrind, with its counts going into `folder`.
void wrapInCachegrind(plan::Invocation& invocation, const fs::path& folder);

/// What valgrind said of the processes in `folder`, without its greeting.
std::string valgrindLog(const fs::path& folder);

/// Puts cachegrind's count over all processes into `sample`, and drops the reported times.
std::optional<Setback> readCachegrind(const fs::path& folder, record::Sample& sample);

} // namespace irfarm::measure
