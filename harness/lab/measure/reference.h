#pragma once

#include "harness/lab/measure/inputs.h"
#include <span>

namespace irfarm::measure {

/// Sets `input.reference` for a step that runs its input. A generator gives all of it, and a suite
/// may give any part. The function is otherwise found, and inputs are made up, from the program's
/// signatures, and the expected results are those of the baseline. `sides` starts with that, in the
/// workspace's first runner, and each has its artifact.
std::optional<StepFailure> findReference(const plan::Experiment& experiment, Workspace& workspace,
                                         const Task& task, Input& input,
                                         std::span<const plan::SampleSetup> sides);

/// Why the results that an execution left are wrong, if they are.
std::optional<std::string> findWrongResult(const plan::Experiment& experiment,
                                           const plan::SampleSetup& setup);

} // namespace irfarm::measure
