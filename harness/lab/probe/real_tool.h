#pragma once

#include "harness/lab/measure/node.h"
#include "harness/lab/measure/workspace.h"
#include "harness/lab/probe/tool.h"

namespace irfarm::probe {

/// On this rank. The experiment has the hunt's idle workload, and HEAD as its last subject.
Report carryOut(const Assignment& assignment, const plan::Experiment& experiment,
                measure::Workspace& workspace, const measure::NodeShare& nodeShare);

} // namespace irfarm::probe
