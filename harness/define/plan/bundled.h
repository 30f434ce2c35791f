#pragma once

// A workload without a command measures irfarm-compile, and then irfarm-run on what that made. This
// spells those out as ordinary steps, and is the only code past the suite that knows their options.

#include "harness/define/plan/plan.h"

namespace irfarm::plan {

/// Completes the experiment's last workload, which is `workload`, and gives it its commands. Throws
/// InputError if it needs a GPU that is not there.
void addBundledSteps(Experiment& experiment, const suite::WorkloadSpec& workload,
                     std::span<const suite::SubjectSpec> subjects,
                     const std::optional<Hardware>& found);

} // namespace irfarm::plan
