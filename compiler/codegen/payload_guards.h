#pragma once

// Makes a kernel's scalar code safe to lower: what MLIR leaves undefined becomes a fault, and what
// upstream's patterns get wrong is rewritten into forms that they get right.

#include "compiler/dialect/irf.h"
#include "runtime/module/module.h"

namespace irfarm::compiler {

/// Marks the store to the fault word. It ends its block, and lowering returns right after it.
inline constexpr llvm::StringLiteral faultAttr = "irf.fault";

/// Builds at the insertion point of `builder`.
class PayloadGuards {
public:
  /// The messages of assertions are added to `kernel`.
  PayloadGuards(mlir::ImplicitLocOpBuilder& builder, mlir::Value faultWord, module::KernelT& kernel)
      : builder(builder), faultWord(faultWord), kernel(kernel) {}

  void checkIndices(mlir::ValueRange indices, mlir::ValueRange extents);

  /// Rewrites `op` in place, or erases it if it is a `cf.assert`. The builder must be before it.
  void guard(mlir::Operation* op);

private:
  mlir::Value integer(mlir::Type type, std::int64_t value);
  mlir::Value compare(mlir::arith::CmpIPredicate predicate, mlir::Value left, mlir::Value right);
  void faultUnless(mlir::Value condition, module::Fault fault);
  void require(mlir::Value condition, llvm::StringRef message);
  void guardDivisor(mlir::Operation* op, bool isSigned);
  void guardPower(mlir::math::IPowIOp op);
  void countTrips(mlir::scf::ForOp loop);
  void numberCases(mlir::scf::IndexSwitchOp op);
  void widenIndices(mlir::Operation* op);

  mlir::ImplicitLocOpBuilder& builder;
  mlir::Value faultWord;
  module::KernelT& kernel;
};

} // namespace irfarm::compiler
