#include "compiler/dialect/async.h"
#include "compiler/dialect/hierarchy.h"
#include "compiler/dialect/slots.h"
#include "compiler/verify/verify.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Index/IR/IndexDialect.h>
#include <mlir/Dialect/UB/IR/UBOps.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

bool isSupportedScalar(Type type) {
  if (type.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth());
  return type.isIndex() || type.isF16() || type.isBF16() || type.isF32() || type.isF64();
}

bool isSupportedLeaf(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return !tensor.getEncoding() && isSupportedScalar(tensor.getElementType());
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.getRank() == 0 && memref.getLayout().isIdentity() && !memref.getMemorySpace() &&
           isSupportedScalar(memref.getElementType());
  return isSupportedScalar(type);
}

bool isAddress(Type type) { return isa<irf::SlotType, MemRefType>(type); }

bool isSupported(Operation* op) {
  if (isa<ModuleOp>(op->getParentOp()))
    return isa<irf::PathOp, func::FuncOp, irf::ModuleOp, irf::BindOp, irf::VerbatimOp>(op);
  return isa_and_present<arith::ArithDialect, math::MathDialect, cf::ControlFlowDialect,
                         index::IndexDialect>(op->getDialect()) ||
         isa<affine::AffineApplyOp, affine::AffineMaxOp, affine::AffineMinOp,
             bufferization::AllocTensorOp, ub::PoisonOp>(op) ||
         isa<irf::BeginAccessOp, irf::CopyOp, irf::DestroyOp, irf::DoneOp, irf::EndAccessOp,
             irf::ExtractOp, irf::FieldOp, irf::LoadOp, irf::PackOp, irf::SlotOp, irf::StartOp,
             irf::StoreOp, irf::TensorOp, irf::WatchOp>(op) ||
         isa<irf::InstanceOp, irf::OutputOp, irf::ProbeOp, irf::VerbatimOp, irf::WireOp,
             memref::AllocaOp, memref::LoadOp, memref::StoreOp>(op) ||
         isa<func::CallOp, func::CallIndirectOp, func::ConstantOp, func::ReturnOp, scf::IfOp,
             scf::ForOp, scf::WhileOp, scf::IndexSwitchOp, scf::ExecuteRegionOp, scf::YieldOp,
             scf::ConditionOp, linalg::YieldOp, linalg::IndexOp, linalg::SoftmaxOp, linalg::PackOp,
             linalg::UnPackOp, tensor::BitcastOp, tensor::CastOp, tensor::CollapseShapeOp,
             tensor::ConcatOp, tensor::DimOp, tensor::EmptyOp, tensor::ExpandShapeOp,
             tensor::ExtractOp, tensor::ExtractSliceOp, tensor::FromElementsOp, tensor::GenerateOp,
             tensor::InsertOp, tensor::InsertSliceOp, tensor::PadOp, tensor::RankOp,
             tensor::ReshapeOp, tensor::SplatOp, tensor::YieldOp, linalg::LinalgOp>(op);
}

InFlightDiagnostic refuse(Operation* op) {
  return emitError(op->getLoc()) << "cannot compile '" << op->getName() << "'";
}

FlatSymbolRefAttr functionNamedBy(Operation* op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return call.getCalleeAttr();
  auto constant = dyn_cast<func::ConstantOp>(op);
  return constant ? constant.getValueAttr() : nullptr;
}

/// What to call a type that stays inside the program and outside other types. Else empty.
StringRef nameIfInternal(Type type) {
  if (isa<irf::TokenType>(type))
    return "a token";
  if (isa<FunctionType>(type))
    return "a function";
  return isAddress(type) ? "a slot" : "";
}

/// With `mayVary`, only constant divisors are checked.
bool hasPositiveDivisors(AffineMap map, bool mayVary) {
  bool isValid = true;
  map.walkExprs([&](AffineExpr part) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(part);
    if (!binary || part.getKind() == AffineExprKind::Add || part.getKind() == AffineExprKind::Mul)
      return;
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    isValid &= divisor ? divisor.getValue() > 0 : mayVary;
  });
  return isValid;
}

class InputCheck {
public:
  explicit InputCheck(ModuleOp module) {
    for (auto function : module.getOps<func::FuncOp>())
      if (function.isExternal())
        bodiless.insert(function.getSymNameAttr());
  }

  LogicalResult checkOp(Operation* op) {
    if (!isSupported(op))
      return refuse(op);
    if (FlatSymbolRefAttr name = functionNamedBy(op); name && bodiless.contains(name.getAttr()))
      return refuse(op) << ": " << name << " has no body";
    if (auto truncation = dyn_cast<arith::TruncFOp>(op))
      if (auto mode = truncation.getRoundingmode();
          mode && mode != arith::RoundingMode::to_nearest_even)
        return refuse(op) << ": the only rounding mode is to_nearest_even";
    if (isa<affine::AffineApplyOp, affine::AffineMaxOp, affine::AffineMinOp>(op) &&
        !hasPositiveDivisors(op->getAttrOfType<AffineMapAttr>("map").getValue(), /*mayVary=*/true))
      return refuse(op) << ": a divisor in its map is not positive";
    if (auto poison = dyn_cast<ub::PoisonOp>(op);
        poison && !irf::isScalar(poison) && !irf::isTensor(poison))
      return refuse(op) << ": its type is neither a scalar nor a tensor";
    if (op->getNumRegions() > 0 && failed(checkRegions(op)))
      return failure();
    return checkTypes(op, op->getResultTypes());
  }

private:
  LogicalResult checkRegions(Operation* op) {
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      for (AffineMap map : structured.getIndexingMapsArray())
        if (!hasPositiveDivisors(map, /*mayVary=*/false))
          return refuse(op) << ": a divisor in an indexing map is not a positive constant";
    for (Region& region : op->getRegions())
      for (Block& block : region)
        if (failed(checkTypes(op, block.getArgumentTypes())))
          return failure();
    auto function = dyn_cast<FunctionOpInterface>(op);
    return function && !function.isExternal() ? checkSignature(function) : success();
  }

  LogicalResult checkSignature(FunctionOpInterface function) {
    ArrayRef<Type> arguments = function.getArgumentTypes();
    ArrayRef<Type> results = function.getResultTypes();
    if (failed(checkTypes(function, results)))
      return failure();
    if (llvm::any_of(results, isAddress))
      return refuse(function) << ": a slot may not be a result";
    if (function.isPrivate())
      return success();
    if (llvm::any_of(arguments, isAddress))
      return refuse(function) << ": a slot may not be an argument of a public function or module";
    for (Type type : llvm::concat<const Type>(arguments, results))
      if (StringRef name = nameIfInternal(type); !name.empty())
        return refuse(function)
               << ": " << name
               << " may not be an argument or a result of a public function or module";
    return success();
  }

  template <typename Types>
  LogicalResult checkTypes(Operation* op, const Types& types) {
    return success(llvm::all_of(types, [&](Type type) { return succeeded(checkType(op, type)); }));
  }

  LogicalResult checkType(Operation* op, Type type) {
    // A failure ends the whole check, so a type that was seen before is a good one.
    if (std::exchange(latest, type) == type || !seen.insert(type).second)
      return success();
    if (auto slot = dyn_cast<irf::SlotType>(type))
      return checkContent(op, slot.getContent(), "a slot");
    if (auto token = dyn_cast<irf::TokenType>(type))
      return checkType(op, token.getResult());
    if (auto function = dyn_cast<FunctionType>(type))
      return success(succeeded(checkTypes(op, function.getInputs())) &&
                     succeeded(checkTypes(op, function.getResults())));
    if (irf::isAggregate(type))
      return success(llvm::all_of(irf::fieldTypes(type), [&](Type field) {
        return succeeded(checkContent(op, field, "a struct or a tuple"));
      }));
    if (!isSupportedLeaf(type))
      return refuse(op) << ": type " << type << " is not one of i1, i8, i16, i32, i64, index, f16, "
                        << "bf16, f32, f64, or a plain ranked tensor or rank-0 memref of them";
    return success();
  }

  LogicalResult checkContent(Operation* op, Type type, StringRef container) {
    if (failed(checkType(op, type)))
      return failure();
    if (StringRef name = nameIfInternal(type); !name.empty())
      return refuse(op) << ": " << name << " may not be inside " << container;
    return success();
  }

  DenseSet<StringAttr> bodiless;
  DenseSet<Type> seen;
  Type latest;
};

} // namespace

LogicalResult checkInput(ModuleOp module) {
  InputCheck check(module);
  WalkResult result = module.getBodyRegion().walk<WalkOrder::PreOrder>(
      [&](Operation* op) { return WalkResult(check.checkOp(op)); });
  return failure(result.wasInterrupted());
}

} // namespace irfarm::compiler
