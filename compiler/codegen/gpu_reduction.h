#pragma once

#include "compiler/codegen/gpu_builder.h"

namespace irfarm::compiler {

/// Emits the body of a kernel whose root has marked combiners, for gpu::workgroupThreads threads.
void emitReduction(GpuBuilder& b, mlir::linalg::GenericOp root, bool legacyTile);

} // namespace irfarm::compiler
