// Exporters write some ops that only respell others. Lowering them first spares every later step.

#include "compiler/deabstract/steps.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Affine/Utils.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Index/IR/IndexDialect.h>
#include <mlir/Dialect/Index/IR/IndexOps.h>
#include <mlir/Dialect/UB/IR/UBOps.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// Null if a divisor is not positive, which upstream reports.
template <typename Pick>
Value lowerAffine(ImplicitLocOpBuilder& b, AffineMap map, ValueRange operands) {
  auto values = affine::expandAffineMap(b, b.getLoc(), map, operands);
  if (!values || values->empty())
    return nullptr;
  Value picked = values->front();
  for (Value value : llvm::drop_begin(*values))
    picked = Pick::create(b, picked, value);
  return picked;
}

template <typename Op>
Value binary(ImplicitLocOpBuilder& b, Operation* op) {
  return Op::create(b, op->getOperand(0), op->getOperand(1));
}

/// Upstream lowers this dialect only to LLVM's and SPIR-V's, where divisions would go unchecked.
Value lowerIndexOp(ImplicitLocOpBuilder& b, Operation* op) {
  return llvm::TypeSwitch<Operation*, Value>(op)
      .Case([&](index::AddOp) { return binary<arith::AddIOp>(b, op); })
      .Case([&](index::SubOp) { return binary<arith::SubIOp>(b, op); })
      .Case([&](index::MulOp) { return binary<arith::MulIOp>(b, op); })
      .Case([&](index::DivSOp) { return binary<arith::DivSIOp>(b, op); })
      .Case([&](index::DivUOp) { return binary<arith::DivUIOp>(b, op); })
      .Case([&](index::CeilDivSOp) { return binary<arith::CeilDivSIOp>(b, op); })
      .Case([&](index::CeilDivUOp) { return binary<arith::CeilDivUIOp>(b, op); })
      .Case([&](index::FloorDivSOp) { return binary<arith::FloorDivSIOp>(b, op); })
      .Case([&](index::RemSOp) { return binary<arith::RemSIOp>(b, op); })
      .Case([&](index::RemUOp) { return binary<arith::RemUIOp>(b, op); })
      .Case([&](index::MaxSOp) { return binary<arith::MaxSIOp>(b, op); })
      .Case([&](index::MaxUOp) { return binary<arith::MaxUIOp>(b, op); })
      .Case([&](index::MinSOp) { return binary<arith::MinSIOp>(b, op); })
      .Case([&](index::MinUOp) { return binary<arith::MinUIOp>(b, op); })
      .Case([&](index::ShlOp) { return binary<arith::ShLIOp>(b, op); })
      .Case([&](index::ShrSOp) { return binary<arith::ShRSIOp>(b, op); })
      .Case([&](index::ShrUOp) { return binary<arith::ShRUIOp>(b, op); })
      .Case([&](index::AndOp) { return binary<arith::AndIOp>(b, op); })
      .Case([&](index::OrOp) { return binary<arith::OrIOp>(b, op); })
      .Case([&](index::XOrOp) { return binary<arith::XOrIOp>(b, op); })
      .Case([&](index::CastSOp cast) {
        return arith::IndexCastOp::create(b, cast.getType(), cast.getInput());
      })
      .Case([&](index::CastUOp cast) {
        return arith::IndexCastUIOp::create(b, cast.getType(), cast.getInput());
      })
      .Case([&](index::CmpOp compare) {
        auto predicate = *arith::symbolizeCmpIPredicate(stringifyEnum(compare.getPred()));
        return arith::CmpIOp::create(b, predicate, compare.getLhs(), compare.getRhs());
      })
      .Case([&](index::SizeOfOp) { return arith::ConstantIndexOp::create(b, 64); })
      .Case<index::ConstantOp, index::BoolConstantOp>([&](auto constant) {
        return arith::ConstantOp::create(b, cast<TypedAttr>(constant.getValueAttr()));
      })
      .Default(Value());
}

/// Any value will do, and zero repeats from run to run. That goes for a dynamic extent too.
Value lowerPoison(ImplicitLocOpBuilder& b, Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type); tensor && !tensor.hasStaticShape()) {
    SmallVector<Value> sizes(tensor.getNumDynamicDims(), arith::ConstantIndexOp::create(b, 0));
    return tensor::EmptyOp::create(b, tensor, sizes);
  }
  TypedAttr zero = b.getZeroAttr(type);
  return zero ? arith::ConstantOp::create(b, zero) : Value();
}

/// Null for an op that stays.
Value lower(Operation* op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  return llvm::TypeSwitch<Operation*, Value>(op)
      .Case<affine::AffineApplyOp, affine::AffineMinOp>([&](auto typed) {
        return lowerAffine<arith::MinSIOp>(b, typed.getMap(), op->getOperands());
      })
      .Case([&](affine::AffineMaxOp max) {
        return lowerAffine<arith::MaxSIOp>(b, max.getMap(), op->getOperands());
      })
      .Case([&](ub::PoisonOp poison) { return lowerPoison(b, poison.getType()); })
      .Case([&](bufferization::AllocTensorOp allocation) -> Value {
        // A tensor is a value, so it is its own copy.
        if (Value source = allocation.getCopy())
          return source;
        return tensor::EmptyOp::create(b, allocation.getType(), allocation.getDynamicSizes());
      })
      .Default([&](Operation*) {
        return isa_and_present<index::IndexDialect>(op->getDialect()) ? lowerIndexOp(b, op)
                                                                      : Value();
      });
}

} // namespace

void lowerToCoreOps(ModuleOp module) {
  module.walk([](Operation* op) {
    if (Value value = lower(op)) {
      op->getResult(0).replaceAllUsesWith(value);
      op->erase();
    }
  });
}

} // namespace irfarm::compiler
