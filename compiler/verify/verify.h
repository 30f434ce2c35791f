#pragma once

#include "compiler/dialect/irf.h"
#include "compiler/phase/metrics.h"
#include "compiler/phase/options.h"

namespace irfarm::compiler {

/// The whole phase.
mlir::LogicalResult runVerify(mlir::ModuleOp module, const Options& options, Metrics& metrics);

/// Reports the first op or type outside the input language. `module` must pass MLIR's verifier.
mlir::LogicalResult checkInput(mlir::ModuleOp module);

} // namespace irfarm::compiler
