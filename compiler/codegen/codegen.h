#pragma once

// Code generation turns scheduled IR into a module: host code into bytecode, and kernels into
// object files or PTX, which the link phase makes into the module's image.

#include "compiler/dialect/irf.h"
#include "compiler/phase/options.h"
#include "runtime/module/module.h"

namespace irfarm::compiler {

struct Program {
  module::ModuleT module;           ///< Without its image.
  std::vector<std::string> objects; ///< ELF objects, or PTX units for cuda.
};

/// Compiles kernels on the context's threads. The result does not depend on their number.
mlir::LogicalResult generateCode(mlir::ModuleOp source, const Options& options, Program& program);

} // namespace irfarm::compiler
