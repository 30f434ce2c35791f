#include "compiler/dialect/irf.h"

#include "compiler/dialect/async.h"
#include "compiler/dialect/slots.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Index/IR/IndexDialect.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/IR/DialectImplementation.h>

#include "compiler/dialect/dialect.cpp.inc"
#define GET_OP_CLASSES
#include "compiler/dialect/irf.cpp.inc"

namespace irfarm::irf {

using namespace mlir;

void IrfDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "compiler/dialect/irf.cpp.inc" // NOLINT(readability-duplicate-include)
      >();
  registerTypes();
  registerAsyncOps();
  registerHierarchy();
  registerSlotOps();
}

LogicalResult KernelOp::verify() {
  if (getBody()->empty() || !isa<linalg::GenericOp, tensor::InsertSliceOp>(getRoot()))
    return emitOpError("must end with a linalg.generic or a tensor.insert_slice");
  for (Operation& op : llvm::drop_end(*getBody()))
    if (!isa<arith::ConstantOp>(op))
      return op.emitOpError("precedes a kernel's root, where only constants may");
  return success();
}

LogicalResult DispatchOp::verifySymbolUses(SymbolTableCollection& symbols) {
  auto kernel = symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr());
  if (!kernel)
    return emitOpError() << "names " << getKernelAttr() << ", which is not a kernel";
  if (!llvm::equal(getOperandTypes(), kernel.getBody()->getArgumentTypes()))
    return emitOpError() << "has operands that differ from the arguments of " << getKernelAttr();
  return success();
}

void DispatchOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance>& effects) {
  if (getAsserts())
    effects.emplace_back(MemoryEffects::Write::get());
}

LogicalResult ReshapeOp::verify() {
  if (std::ssize(getSizes()) != getType().getRank())
    return emitOpError() << "has " << getSizes().size() << " sizes for rank "
                         << getType().getRank();
  return success();
}

void registerDialects(DialectRegistry& registry) {
  registry.insert<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect,
                  linalg::LinalgDialect, math::MathDialect, memref::MemRefDialect, scf::SCFDialect,
                  tensor::TensorDialect, IrfDialect>();
  // Their ops last only until deabstraction.
  registry.insert<affine::AffineDialect, bufferization::BufferizationDialect, index::IndexDialect,
                  ub::UBDialect>();
}

unsigned elementBytes(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex() ? 8 : (element.getIntOrFloatBitWidth() + 7) / 8;
}

bool consumes(OpOperand& use) {
  Operation* user = use.getOwner();
  if (auto dispatch = dyn_cast<DispatchOp>(user))
    return use.getOperandNumber() >= dispatch.getInputs().size();
  return user->hasTrait<OpTrait::IsTerminator>() ||
         isa<DoneOp, ReshapeOp, ReleaseOp, StoreOp, tensor::InsertOp, func::CallOp, scf::ForOp,
             scf::WhileOp>(user);
}

bool hasExactBounds(AffineMap map) {
  bool isExact = true;
  for (AffineExpr result : map.getResults()) {
    llvm::SmallDenseSet<AffineExpr> loops;
    result.walk([&](AffineExpr part) {
      isExact &= part.getKind() != AffineExprKind::Mod &&
                 (!isa<AffineDimExpr>(part) || loops.insert(part).second);
    });
  }
  return isExact;
}

SmallVector<Block*> blocksInOrder(Region& region) {
  if (region.empty())
    return {};
  if (region.hasOneBlock())
    return {&region.front()};
  return llvm::to_vector(llvm::ReversePostOrderTraversal<Block*>(&region.front()));
}

void walkHostOps(Region& region, function_ref<bool(Operation*)> visit) {
  for (Block* block : blocksInOrder(region))
    for (Operation& op : llvm::make_early_inc_range(*block))
      if (visit(&op) && isa<scf::SCFDialect>(op.getDialect()))
        for (Region& nested : op.getRegions())
          walkHostOps(nested, visit);
}

} // namespace irfarm::irf
