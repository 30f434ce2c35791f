#pragma once

// Deabstraction removes what stands between the producers and the consumers of tensors: calls,
// aggregates and variables. Upstream's inliner, mem2reg and CSE are quadratic on long functions, so
// each step is a sweep of our own. steps.h lists them.

#include "compiler/dialect/irf.h"
#include "compiler/phase/metrics.h"
#include "compiler/phase/options.h"

namespace irfarm::compiler {

/// The whole phase. Under any options it leaves no aggregate value, access marker or copy, and
/// every load and store is of one leaf.
mlir::LogicalResult runDeabstract(mlir::ModuleOp module, const Options& options, Metrics& metrics);

/// Folds scalar ops, merges equal ops that have no region, and erases dead ops and blocks.
void simplify(mlir::ModuleOp module);

} // namespace irfarm::compiler
