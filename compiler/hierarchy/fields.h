#pragma once

#include "compiler/dialect/slots.h"
#include "compiler/verify/field_ids.h"

namespace irfarm::compiler {

inline mlir::Value extractAt(mlir::OpBuilder& builder, mlir::Location place, mlir::Value aggregate,
                             unsigned position) {
  return irf::ExtractOp::create(builder, place, irf::fieldTypes(aggregate.getType())[position],
                                aggregate, position);
}

/// The field of `value` with a preorder id that is in range.
inline mlir::Value extractField(mlir::OpBuilder& builder, mlir::Location place, mlir::Value value,
                                std::uint32_t id, FieldIds& ids) {
  if (id != 0)
    ids.descend(value.getType(), id,
                [&](unsigned position) { value = extractAt(builder, place, value, position); });
  return value;
}

} // namespace irfarm::compiler
