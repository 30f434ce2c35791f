#pragma once

// Code generation turns scheduled IR into a module: host code into bytecode, and kernels into
// object files, which the link phase makes into the module's image.

#include "compiler/dialect/irf.h"
#include "runtime/module/module.h"

namespace irfarm::compiler {

struct CodegenOptions {
  /// From 0 to 3. Level 2 and above may reassociate reductions and approximate f32 functions.
  unsigned optLevel = 2;
};

struct Program {
  module::ModuleT module; ///< Without its image.
  std::vector<std::string> objects;
};

/// Compiles kernels on the context's threads. The result does not depend on their number.
mlir::LogicalResult generateCode(mlir::ModuleOp source, const CodegenOptions& options,
                                 Program& program);

} // namespace irfarm::compiler
