#pragma once

// Deabstraction removes what stands between the producers and the consumers of tensors. Upstream's
// inliner splits the caller's block at each call, and its CSE does not hash regions; both are
// quadratic on long chains, so these are single sweeps of our own.

#include "compiler/dialect/irf.h"
#include "compiler/phase/metrics.h"
#include "compiler/phase/options.h"

namespace irfarm::compiler {

/// The whole phase.
mlir::LogicalResult runDeabstract(mlir::ModuleOp module, const Options& options, Metrics& metrics);

/// Inlines one-block functions that are small, or private with one call, and erases the private
/// functions that no call is left to. Recursive and `no_inline` functions stay calls. Returns the
/// number of calls inlined.
std::int64_t inlineCalls(mlir::ModuleOp module);

/// Folds scalar ops, merges equal ops that have no region, and erases dead ops and blocks.
void simplify(mlir::ModuleOp module);

} // namespace irfarm::compiler
