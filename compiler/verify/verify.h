#pragma once

#include "compiler/dialect/irf.h"
#include "compiler/phase/metrics.h"
#include "compiler/phase/options.h"

namespace irfarm::compiler {

/// The whole phase.
mlir::LogicalResult runVerify(mlir::ModuleOp module, const Options& options, Metrics& metrics);

/// Reports the first type past the limits of irf::Layouts, which nothing could print or walk.
/// `module` need not be valid.
mlir::LogicalResult checkTypeSizes(mlir::ModuleOp module);

/// Reports the first op or type outside the input language. `module` must pass checkTypeSizes and
/// MLIR's verifier.
mlir::LogicalResult checkInput(mlir::ModuleOp module);

/// Checks labels, references and instances. `module` must pass MLIR's verifier.
mlir::LogicalResult verifyInnerRefs(mlir::ModuleOp module, const Options& options,
                                    Metrics& metrics);

} // namespace irfarm::compiler
