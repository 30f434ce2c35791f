#include "compiler/dialect/async.h"

#define GET_OP_CLASSES
#include "compiler/dialect/async.cpp.inc"

namespace irfarm::irf {

using namespace mlir;

namespace {

/// The number of replicas is known only at run time, so any whole ratio may be right.
bool isMultiple(std::int64_t whole, std::int64_t part) {
  return part == 0 ? whole == 0 : whole >= part && whole % part == 0;
}

LogicalResult verifyAttributes(StartOp op, Transfer kind) {
  auto refuse = [&](StringRef attribute) {
    return op.emitOpError() << "has a " << attribute << ", which " << stringifyEnum(kind)
                            << " does not take";
  };
  bool changesExtent = kind == Transfer::AllGather || kind == Transfer::ReduceScatter;
  if (op.getCombiner() && kind != Transfer::AllReduce && kind != Transfer::ReduceScatter)
    return refuse("combiner");
  if (op.getShift() && kind != Transfer::Permute)
    return refuse("shift");
  if (!changesExtent)
    return op.getDimension() ? refuse("dimension") : success();
  if (!op.getDimension())
    return op.emitOpError() << "needs a dimension for " << stringifyEnum(kind);
  std::int64_t dimension = op.getDimensionAttr().getInt();
  std::int64_t rank = op.getSource().getType().getRank();
  if (dimension < 0 || dimension >= rank)
    return op.emitOpError() << "has dimension " << dimension << ", which is out of range for rank "
                            << rank;
  return success();
}

} // namespace

LogicalResult StartOp::verify() {
  Transfer kind = getToken().getType().getTransfer();
  RankedTensorType source = getSource().getType();
  RankedTensorType result = getToken().getType().getResult();
  if (failed(verifyAttributes(*this, kind)))
    return failure();
  if (source.getElementType() != result.getElementType())
    return emitOpError() << "changes the element type from " << source.getElementType() << " to "
                         << result.getElementType();
  if (source.getRank() != result.getRank())
    return emitOpError() << "changes the rank from " << source.getRank() << " to "
                         << result.getRank();
  for (auto [axis, from, to] : llvm::enumerate(source.getShape(), result.getShape())) {
    // Nothing checks a static extent of the result against a dynamic one at run time.
    if (ShapedType::isDynamic(to))
      continue;
    if (ShapedType::isDynamic(from))
      return emitOpError() << "makes the dynamic extent " << axis << " static";
    bool isSplit = getDimension() == axis;
    if (!isSplit && from != to)
      return emitOpError() << "changes extent " << axis << " from " << from << " to " << to;
    if (isSplit && !(kind == Transfer::AllGather ? isMultiple(to, from) : isMultiple(from, to)))
      return emitOpError() << "changes extent " << axis << " from " << from << " to " << to
                           << ", which " << stringifyEnum(kind)
                           << " does for no number of replicas";
  }
  return success();
}

void IrfDialect::registerAsyncOps() {
  addOperations<
#define GET_OP_LIST
#include "compiler/dialect/async.cpp.inc" // NOLINT(readability-duplicate-include)
      >();
}

} // namespace irfarm::irf
