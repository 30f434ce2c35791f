#pragma once

// Which scalar ops the bytecode interprets, and which a kernel may hold.

#include "compiler/dialect/irf.h"
#include "runtime/module/bytecode.h"

namespace irfarm::compiler {

/// The bytecode operation for a two-operand scalar `op`, if there is one.
std::optional<module::ScalarOp> hostBinaryOp(mlir::Operation* op);

/// Whether `op` only truncates, extends or reinterprets the bits of a scalar.
bool isHostConversion(mlir::Operation* op);

/// The first op in the regions of `root` that a kernel can't hold, or null.
mlir::Operation* findNonKernelOp(mlir::Operation* root);

} // namespace irfarm::compiler
