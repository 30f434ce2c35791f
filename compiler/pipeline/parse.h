#pragma once

#include "compiler/dialect/irf.h"

#include <llvm/Support/SourceMgr.h>

namespace irfarm::compiler {

/// Parses the main buffer of `sources`, text or bytecode, without verifying it. Returns null after
/// reporting an error.
mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::SourceMgr& sources, mlir::MLIRContext& context);

} // namespace irfarm::compiler
