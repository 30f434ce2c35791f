#pragma once

// The `irf` dialect, and what every phase needs to know about the IR.
//
// Host code is what the runtime interprets: function bodies and the control flow in them. A payload
// is the scalar region of a linalg or tensor op, which ends up inside a kernel.

#include "compiler/dialect/types.h"

#include "compiler/dialect/dialect.h.inc"
#define GET_OP_CLASSES
#include "compiler/dialect/irf.h.inc"

namespace irfarm::irf {

/// The deepest nesting of brackets in the input, and of regions after inlining. Phases recurse over
/// nesting, and over nothing else.
inline constexpr unsigned maxNesting = 256;

/// A unit attribute on a `tensor.extract` whose indices the host has already checked.
inline constexpr llvm::StringLiteral inBoundsAttr = "irf.in_bounds";

/// On a generic, the name of the op that it replaced, for the messages of its checks.
inline constexpr llvm::StringLiteral originAttr = "irf.origin";

inline constexpr llvm::StringLiteral badStepMessage = "the step of scf.for is not positive";

/// Adds the input dialects and this one.
void registerDialects(mlir::DialectRegistry& registry);

inline bool isTensor(mlir::Value value) { return mlir::isa<mlir::TensorType>(value.getType()); }

inline bool isScalar(mlir::Value value) { return value.getType().isIntOrIndexOrFloat(); }

/// Such a value lives in a tensor register, and has a lifetime.
inline bool ownsBuffer(mlir::Value value) {
  return mlir::isa<mlir::TensorType, TokenType>(value.getType());
}

/// The size in memory of a scalar or of a tensor's element. An `i1` takes one byte.
unsigned elementBytes(mlir::Type type);

/// Whether this use takes over its tensor, to update it or pass it on. Other uses only read.
bool consumes(mlir::OpOperand& use);

/// Whether interval arithmetic gives the true range of each result. The host checks such a map's
/// range once, and a kernel checks each access through any other.
bool hasExactBounds(mlir::AffineMap map);

/// The reachable blocks of `region`, each after its dominators.
llvm::SmallVector<mlir::Block*> blocksInOrder(mlir::Region& region);

/// Calls `visit` on each op of host code, definitions before uses and an op before its regions.
/// `visit` returns false to skip the regions, and may then erase the op. New ops are not visited.
void walkHostOps(mlir::Region& region, llvm::function_ref<bool(mlir::Operation*)> visit);

} // namespace irfarm::irf
