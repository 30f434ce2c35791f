#pragma once

// Changes to the shape of ops and regions, each at a cost that is linear in what it changes.

#include "compiler/dialect/irf.h"

namespace irfarm::compiler {

/// Their operands are at most one selector, and then those of each successor in turn.
inline bool isBranch(mlir::Operation* op) {
  return mlir::isa<mlir::cf::BranchOp, mlir::cf::CondBranchOp, mlir::cf::SwitchOp>(op);
}

/// Replaces all operands of a branch, to match the arguments that its successors now have.
void setBranchOperands(mlir::Operation* branch, mlir::ValueRange operands);

/// Inserts a copy of `op` with other results before it, and moves its regions there.
mlir::Operation* withResults(mlir::Operation* op, mlir::TypeRange types);

/// Erases the unreachable blocks of `region`, and returns the rest, each after its dominators.
llvm::SmallVector<mlir::Block*> keepReachableBlocks(mlir::Region& region);

} // namespace irfarm::compiler
