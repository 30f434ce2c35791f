#pragma once

// Turns modules into functions, and paths into watches. Both entry points first verify the
// references, and do nothing to an input that has no hierarchy.

#include "compiler/dialect/irf.h"
#include "compiler/phase/metrics.h"
#include "compiler/phase/options.h"

namespace irfarm::compiler {

/// Removes the instances from every path. Each path is left with one element, which names the same
/// value as before.
mlir::LogicalResult runInlineInstances(mlir::ModuleOp module, const Options& options,
                                       Metrics& metrics);

/// Does that, and then replaces all the ops of hierarchy.td.
mlir::LogicalResult flattenHierarchy(mlir::ModuleOp module, Metrics& metrics);

} // namespace irfarm::compiler
