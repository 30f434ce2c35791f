#pragma once

// The phases that take IR to IR. `irfarm-compile` runs them in order, and `irfarm-opt` offers each
// as a pass, so both run the same code.

#include "compiler/dialect/irf.h"
#include "compiler/phase/metrics.h"
#include "compiler/phase/options.h"

namespace irfarm::compiler {

struct IrPhase {
  llvm::StringLiteral name;     ///< One of phaseNames, or empty for a step that is only a pass.
  llvm::StringLiteral passName; ///< The flag of irfarm-opt.
  llvm::StringLiteral summary;
  mlir::LogicalResult (*run)(mlir::ModuleOp, const Options&, Metrics&);
};

llvm::ArrayRef<IrPhase> irPhases();

/// Registers each phase with MLIR's global pass registry.
void registerPasses();

} // namespace irfarm::compiler
