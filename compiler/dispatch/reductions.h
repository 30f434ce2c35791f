#pragma once

// Reductions that a GPU may run in any order.
//
// Such a generic has its combiners marked. A marked op stands for the whole reduction: its result
// is its first operand, combined with its second operand at every point of the reduced loops. So
// the initial value need not come from memory, and the ops that use the result run only once.

#include "compiler/dialect/irf.h"

namespace irfarm::compiler {

/// Marks each reduction by associative and commutative ops. With `fuse`, it also takes in its
/// elementwise consumer, and reads as an input an initial value that `fuseProducers` can merge.
/// Nothing may fold a marked op, so outlining must come before the next `simplify`.
void markReductions(mlir::ModuleOp module, bool fuse);

/// The marked ops of the payload, in order.
llvm::SmallVector<mlir::Operation*> combinersOf(mlir::linalg::GenericOp op);

/// A part of a payload.
struct Stage {
  llvm::SmallVector<mlir::OpOperand*> operands; ///< Of the generic: those that it reads.
  llvm::SmallVector<mlir::Operation*> ops;
  llvm::SmallVector<mlir::Value> results;
};

/// The part of a marked generic's payload that gives `value`.
Stage stageOf(mlir::linalg::GenericOp op, mlir::Value value);

/// The payload of a marked generic, by when it runs. An op may be in several stages.
struct ReductionStages {
  explicit ReductionStages(mlir::linalg::GenericOp op);

  llvm::SmallVector<mlir::Operation*> combiners;
  Stage initial; ///< Gives their first operands.
  Stage element; ///< Gives their second operands, at every point.
  Stage final;   ///< Gives the outputs, from their results.
};

} // namespace irfarm::compiler
