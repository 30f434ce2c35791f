#pragma once

// Dispatch formation, in the order that its steps run. Afterwards host code holds only control
// flow, scalar arithmetic, `irf` ops, constants and tensor.{empty,dim,extract,insert}.

#include "compiler/dialect/irf.h"
#include "compiler/phase/metrics.h"
#include "compiler/phase/options.h"

namespace irfarm::compiler {

/// The whole phase.
mlir::LogicalResult runDispatch(mlir::ModuleOp module, const Options& options, Metrics& metrics);

/// Rewrites all computation on tensors as `linalg.generic`, `tensor.insert_slice` and
/// `irf.reshape`. Scalar loops, and scalar ops that the bytecode lacks, become generics of rank 0.
mlir::LogicalResult decompose(mlir::ModuleOp module);

/// Gives an output of f32 to each reduction that adds or multiplies in a narrower type. Generics
/// before and after it convert the initial value and round the total.
void widenAccumulators(mlir::ModuleOp module);

/// Traces each `tensor.dim` to the source of the extent, so that it keeps no tensor alive, and
/// inserts the run-time checks that let kernels trust their operands' shapes. A generic that
/// overwrites an output gets an empty tensor for it.
void resolveShapes(mlir::ModuleOp module);

/// Whether it has one result, and writes each element once without reading it.
bool isElementwise(mlir::linalg::GenericOp op);

/// Whether it is a fill or a broadcast, which cost no more to repeat than to load.
bool isFreeToRepeat(mlir::linalg::GenericOp op);

/// Returns the new input's element.
mlir::Value addInput(mlir::linalg::GenericOp op, mlir::Value tensor, mlir::AffineMap map);

/// Merges elementwise generics into their consumers. Returns the number merged.
std::int64_t fuseProducers(mlir::ModuleOp module);

/// Moves each generic and `tensor.insert_slice` into an `irf.kernel`. Identical ones share one.
mlir::LogicalResult outlineKernels(mlir::ModuleOp module);

} // namespace irfarm::compiler
