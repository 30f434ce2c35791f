#pragma once

// Scheduling fixes the order of host code, and then the point where each tensor dies.

#include "compiler/dialect/irf.h"
#include "compiler/phase/metrics.h"
#include "compiler/phase/options.h"

namespace irfarm::compiler {

/// The whole phase. In each block it delays ops where that lowers the peak memory, and then moves
/// compute between starts and their dones.
mlir::LogicalResult runSchedule(mlir::ModuleOp module, const Options& options, Metrics& metrics);

/// Makes ownership explicit. Afterwards a use that consumes a tensor (`irf::consumes`) is its last
/// use, if need be of a new `irf.share`, and a tensor that nothing consumes meets an `irf.release`.
/// Only `cf.br` passes block arguments. Nothing may reorder or merge ops after this.
void assignLifetimes(mlir::ModuleOp module);

} // namespace irfarm::compiler
