#pragma once

#include "harness/lab/measure/workspace.h"

namespace irfarm::measure {

/// Whether the workload's report comes on standard output, which must then go to `setup.metrics()`.
bool reportsOnOutput(const suite::Procedure& workload, const suite::Command& command);

/// Adds the phases and counters that a successful execution reported, or says why it cannot.
std::optional<StepFailure> readPhases(const suite::Procedure& workload,
                                      const plan::SampleSetup& setup,
                                      const Workspace::Runner& runner, model::Sample& sample);

/// The size of {output}, and of what is named after it, as a.out.dSYM or a.o are. Nothing if there
/// is no such file.
std::optional<double> outputBytes(const plan::SampleSetup& setup);
/// That size as a counter, which is judged only if the workload gives it a direction.
model::Reading outputReading(const suite::Procedure& workload, double bytes);

} // namespace irfarm::measure
