#pragma once

// Scheduling fixes the order of host code, and then the point where each tensor dies.

#include "compiler/dialect/irf.h"
#include "compiler/phase/metrics.h"
#include "compiler/phase/options.h"

namespace irfarm::compiler {

/// The whole phase.
mlir::LogicalResult runSchedule(mlir::ModuleOp module, const Options& options, Metrics& metrics);

/// Delays ops until they are needed, in each block where that lowers the estimated peak memory. No
/// op moves above a check or any other op with effects or regions. Returns the largest estimate for
/// one block's own tensors, in bytes, with a dynamic extent counted as 64.
std::int64_t orderForMemory(mlir::ModuleOp module);

/// Makes ownership explicit. Afterwards a use that consumes a tensor (`irf::consumes`) is its last
/// use, if need be of a new `irf.share`, and a tensor that nothing consumes meets an `irf.release`.
/// Only `cf.br` passes block arguments. Nothing may reorder or merge ops after this.
void assignLifetimes(mlir::ModuleOp module);

} // namespace irfarm::compiler
