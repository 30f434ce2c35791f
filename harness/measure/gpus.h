#pragma once

#include "harness/measure/node.h"
#include "harness/measure/workbench.h"

namespace irfarm::measure {

/// Fills in the GPUs of a rank that `surveyNode` described. They become part of its machine's type.
/// Starting the driver can take seconds, so call this only if GPUs matter.
void surveyGpus(Workbench& bench, Allowance& allowance);

} // namespace irfarm::measure
