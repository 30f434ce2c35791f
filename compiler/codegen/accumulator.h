#pragma once

#include "compiler/dialect/irf.h"

namespace irfarm::compiler {

/// The arithmetic of one combiner, in a type of 32 or 64 bits, which a shuffle can move. Integers
/// give the same result there, and f16 a more accurate one.
class Accumulator {
public:
  explicit Accumulator(mlir::Operation* combiner);

  mlir::Type type() const { return wide; }
  std::int64_t bytes() const { return irf::elementBytes(wide); }

  /// The value that changes nothing that it is combined with.
  mlir::Value identity(mlir::ImplicitLocOpBuilder& b) const;
  mlir::Value combine(mlir::ImplicitLocOpBuilder& b, mlir::Value left, mlir::Value right) const;

  /// From the combiner's own type, and back.
  mlir::Value widen(mlir::ImplicitLocOpBuilder& b, mlir::Value element) const;
  mlir::Value narrow(mlir::ImplicitLocOpBuilder& b, mlir::Value total) const;

private:
  mlir::Operation* combiner;
  mlir::Type wide;
};

} // namespace irfarm::compiler
