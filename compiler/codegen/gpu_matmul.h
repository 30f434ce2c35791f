#pragma once

#include "compiler/codegen/gpu_builder.h"

namespace irfarm::compiler {

/// Emits the grid and the body of a kernel whose root has marked combiners, for
/// gpu::workgroupThreads threads, if it is a matmul that gains from tiles. Returns whether it is.
bool tryToEmitMatmul(GpuBuilder& b, mlir::linalg::GenericOp root);

} // namespace irfarm::compiler
