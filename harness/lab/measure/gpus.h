#pragma once

#include "harness/lab/measure/node.h"
#include "harness/lab/measure/workspace.h"

namespace irfarm::measure {

/// Fills in the GPUs of a rank that `surveyNode` described. They become part of its machine's type.
/// Starting the driver can take seconds, so call this only if GPUs matter.
void surveyGpus(Workspace& workspace, NodeShare& nodeShare);

} // namespace irfarm::measure
