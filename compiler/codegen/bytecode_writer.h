#pragma once

#include "compiler/dialect/irf.h"
#include "runtime/module/module.h"

namespace irfarm::compiler {

/// Adds the functions of `source` to `module`, with their constants and messages. Lifetimes must
/// have been assigned.
mlir::LogicalResult writeBytecode(mlir::ModuleOp source, module::ModuleT& module);

} // namespace irfarm::compiler
