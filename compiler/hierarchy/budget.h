#pragma once

#include "compiler/verify/label_tables.h"

namespace irfarm::compiler {

/// Keeps what paths add to a program in proportion to its input. The unit is an op, a port or an
/// element of a path.
class Budget {
public:
  static constexpr std::int64_t base = 1 << 20;
  static constexpr std::int64_t perInputOp = 32;

  Budget(mlir::ModuleOp top, const LabelTables& tables);

  /// Past the limit, reports an error at `place`.
  mlir::LogicalResult spend(std::int64_t ops, mlir::Location place);

private:
  std::int64_t input = 0;
  std::int64_t spent = 0;
};

} // namespace irfarm::compiler
