#pragma once

#include "compiler/dialect/irf.h"

namespace irfarm::compiler {

/// Reports the first op or type outside the input language. `module` must pass MLIR's verifier.
mlir::LogicalResult checkInput(mlir::ModuleOp module);

} // namespace irfarm::compiler
