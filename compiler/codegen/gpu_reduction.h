#pragma once

#include "compiler/codegen/gpu_builder.h"
#include "compiler/dispatch/reductions.h"

namespace irfarm::compiler {

/// Emits the body of a kernel whose root has marked combiners, for gpu::workgroupThreads threads.
void emitReduction(GpuBuilder& b, mlir::linalg::GenericOp root, bool legacyTile);

/// Loads the operands of `stage` at one point, and returns its results there. `mapping` starts from
/// the kernel's captures.
Values emitStage(GpuBuilder& b, mlir::linalg::GenericOp root, const Stage& stage,
                 mlir::ValueRange indices, mlir::IRMapping mapping);

/// Adds the initial values to the `totals` of one result, which have their accumulators' types.
/// Then runs the consumer, and stores.
void finishReduction(GpuBuilder& b, mlir::linalg::GenericOp root, const ReductionStages& stages,
                     mlir::ValueRange indices, mlir::ValueRange totals);

} // namespace irfarm::compiler
