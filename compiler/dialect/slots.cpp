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

/// Takes the fields of `type`, at every depth, from `budget`, and stops when that is spent.
bool hasMoreFields(Type type, int& budget) {
  return llvm::any_of(fieldTypes(type), [&](Type field) {
    --budget;
    return budget < 0 || hasMoreFields(field, budget);
  });
}

/// Every access to a field prints its aggregate's type, so large ones are printed once, by name.
struct AggregateAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::getAlias;
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Type type, raw_ostream& stream) const override {
    int budget = 8;
    if (!hasMoreFields(type, budget))
      return AliasResult::NoAlias;
    stream << (isa<StructType>(type) ? "struct" : "tuple");
    return AliasResult::FinalAlias;
  }
};

/// The first leaf of `type` that is not `wanted`, or null.
Type findOtherLeaf(Type type, Type wanted) {
  if (!isAggregate(type))
    return type == wanted ? Type() : type;
  for (Type field : fieldTypes(type))
    if (Type other = findOtherLeaf(field, wanted))
      return other;
  return {};
}

} // namespace

void IrfDialect::registerSlotOps() {
  addOperations<
#define GET_OP_LIST
#include "compiler/dialect/slots.cpp.inc" // NOLINT(readability-duplicate-include)
      >();
  addInterfaces<AggregateAliases>();
}

LogicalResult EndAccessOp::verify() {
  if (!getAccess().getDefiningOp<BeginAccessOp>())
    return emitOpError("takes an address that is not the result of an irf.begin_access");
  return success();
}

LogicalResult TensorOp::verify() {
  Type element = getType().getElementType();
  if (!element.isSignlessIntOrIndexOrFloat())
    return emitOpError() << "has elements of type " << element
                         << ", which is not a signless integer, an index or a float";
  Layouts layouts;
  std::uint64_t count = 0;
  for (auto [number, type] : llvm::enumerate(getOperandTypes())) {
    const Layout* layout = layouts.of(type);
    if (!layout)
      return emitOpError() << "operand " << number << " is past the limit of " << maxFields
                           << " fields or " << maxNesting << " levels";
    if (Type other = findOtherLeaf(type, element))
      return emitOpError() << "operand " << number << " holds " << other
                           << ", and the elements are " << element;
    count += layout->leaves;
  }
  std::uint64_t wanted = 1;
  for (std::uint64_t extent : getType().getShape())
    wanted = llvm::SaturatingMultiply(wanted, extent);
  if (count != wanted)
    return emitOpError() << "has " << count << " elements, and " << getType() << " has " << wanted;
  return success();
}

LogicalResult ExtractOp::verify() {
  return verifyField(*this, getAggregate().getType(), getPosition(), getType());
}

LogicalResult FieldOp::verify() {
  return verifyField(*this, getSlot().getType().getContent(), getPosition(),
                     getType().getContent());
}

} // namespace irfarm::irf
