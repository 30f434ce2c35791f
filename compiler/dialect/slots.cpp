#include "compiler/dialect/slots.h"

#define GET_OP_CLASSES
#include "compiler/dialect/slots.cpp.inc"

namespace irfarm::irf {
namespace {

using namespace mlir;

LogicalResult verifyField(Operation* op, Type aggregate, std::uint32_t position, Type field) {
  ArrayRef<Type> fields = fieldTypes(aggregate);
  if (position >= fields.size())
    return op->emitOpError() << "takes field " << position << " of " << aggregate << ", which has "
                             << fields.size();
  if (fields[position] != field)
    return op->emitOpError() << "gives " << field << ", and field " << position << " is "
                             << fields[position];
  return success();
}

} // namespace

void IrfDialect::registerSlotOps() {
  addOperations<
#define GET_OP_LIST
#include "compiler/dialect/slots.cpp.inc" // NOLINT(readability-duplicate-include)
      >();
}

LogicalResult ExtractOp::verify() {
  return verifyField(*this, getAggregate().getType(), getPosition(), getType());
}

LogicalResult FieldOp::verify() {
  return verifyField(*this, getSlot().getType().getContent(), getPosition(),
                     getType().getContent());
}

} // namespace irfarm::irf
