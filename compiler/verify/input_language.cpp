#include "compiler/dialect/async.h"
#include "compiler/dialect/slots.h"
#include "compiler/verify/verify.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

bool isSupported(Type type) {
  if (auto slot = dyn_cast<irf::SlotType>(type))
    return isSupported(slot.getContent());
  if (auto token = dyn_cast<irf::TokenType>(type))
    return isSupported(token.getResult());
  if (irf::isAggregate(type))
    return llvm::all_of(irf::fieldTypes(type), [](Type field) { return isSupported(field); });
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return !tensor.getEncoding() && isSupported(tensor.getElementType());
  if (type.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth());
  return type.isIndex() || type.isF16() || type.isF32() || type.isF64();
}

bool isSupported(Operation* op) {
  if (isa<ModuleOp>(op->getParentOp()) || isa<func::FuncOp>(op))
    return isa<ModuleOp>(op->getParentOp()) && isa<func::FuncOp>(op);
  return isa<arith::ArithDialect, math::MathDialect, cf::ControlFlowDialect>(op->getDialect()) ||
         isa<irf::BeginAccessOp, irf::CopyOp, irf::DestroyOp, irf::DoneOp, irf::EndAccessOp,
             irf::ExtractOp, irf::FieldOp, irf::LoadOp, irf::PackOp, irf::SlotOp, irf::StartOp,
             irf::StoreOp, irf::TensorOp, irf::WatchOp>(op) ||
         isa<func::CallOp, func::ReturnOp, scf::IfOp, scf::ForOp, scf::WhileOp, scf::IndexSwitchOp,
             scf::ExecuteRegionOp, scf::YieldOp, scf::ConditionOp, linalg::YieldOp, linalg::IndexOp,
             linalg::SoftmaxOp, tensor::BitcastOp, tensor::CastOp, tensor::CollapseShapeOp,
             tensor::ConcatOp, tensor::DimOp, tensor::EmptyOp, tensor::ExpandShapeOp,
             tensor::ExtractOp, tensor::ExtractSliceOp, tensor::FromElementsOp, tensor::GenerateOp,
             tensor::InsertOp, tensor::InsertSliceOp, tensor::PadOp, tensor::RankOp,
             tensor::ReshapeOp, tensor::SplatOp, tensor::YieldOp, linalg::LinalgOp>(op);
}

InFlightDiagnostic refuse(Operation* op) {
  return emitError(op->getLoc()) << "cannot compile '" << op->getName() << "'";
}

LogicalResult checkTypes(Operation* op, TypeRange types) {
  for (Type type : types)
    if (!isSupported(type))
      return refuse(op) << ": type " << type << " is not one of i1, i8, i16, i32, i64, index, "
                        << "f16, f32, f64 or a plain ranked tensor of them";
  return success();
}

bool hasPositiveDivisors(AffineMap map) {
  bool isValid = true;
  map.walkExprs([&](AffineExpr part) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(part);
    if (!binary || part.getKind() == AffineExprKind::Add || part.getKind() == AffineExprKind::Mul)
      return;
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    isValid &= divisor && divisor.getValue() > 0;
  });
  return isValid;
}

LogicalResult checkOp(Operation* op, const SymbolTable& symbols) {
  if (!isSupported(op))
    return refuse(op);
  if (auto call = dyn_cast<func::CallOp>(op))
    if (symbols.lookup<func::FuncOp>(call.getCalleeAttr().getAttr()).isExternal())
      return refuse(op) << ": " << call.getCalleeAttr() << " has no body";
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    if (!llvm::all_of(structured.getIndexingMapsArray(), hasPositiveDivisors))
      return refuse(op) << ": a divisor in an indexing map is not a positive constant";
  if (auto truncation = dyn_cast<arith::TruncFOp>(op))
    if (auto mode = truncation.getRoundingmode();
        mode && mode != arith::RoundingMode::to_nearest_even)
      return refuse(op) << ": the only rounding mode is to_nearest_even";
  for (Region& region : op->getRegions())
    for (Block& block : region)
      if (failed(checkTypes(op, block.getArgumentTypes())))
        return failure();
  return checkTypes(op, op->getResultTypes());
}

} // namespace

LogicalResult checkInput(ModuleOp module) {
  SymbolTable symbols(module);
  WalkResult result = module.getBodyRegion().walk<WalkOrder::PreOrder>(
      [&](Operation* op) { return WalkResult(checkOp(op, symbols)); });
  return failure(result.wasInterrupted());
}

} // namespace irfarm::compiler
