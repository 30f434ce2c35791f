#include "compiler/codegen/bfloat.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

bool isBfloat(Type type) { return getElementTypeOrSelf(type).isBF16(); }

/// Builds conversions from integer ops, before one op. A bf16 is the upper half of an f32.
class Converter : public ImplicitLocOpBuilder {
public:
  explicit Converter(Operation* op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  Value widen(Value narrow) {
    Value bits = arith::ExtUIOp::create(*this, getI32Type(), bitcast(getI16Type(), narrow));
    return bitcast(getF32Type(), arith::ShLIOp::create(*this, bits, word(16)));
  }

  /// From f32 or f64, to the nearest, and ties to even.
  Value round(Value wide) {
    Value bits = wide.getType().isF32() ? bitcast(getI32Type(), wide) : roundToOdd(wide);
    Value isOdd = arith::AndIOp::create(*this, upperHalf(bits), word(1));
    Value bias = arith::AddIOp::create(*this, isOdd, word(0x7fff));
    Value rounded = arith::AddIOp::create(*this, bits, bias);
    Value isNan = arith::CmpFOp::create(*this, arith::CmpFPredicate::UNO, wide, wide);
    Value quiet = arith::OrIOp::create(*this, bits, word(0x400000));
    Value chosen = arith::SelectOp::create(*this, isNan, quiet, rounded);
    return bitcast(getBF16Type(), arith::TruncIOp::create(*this, getI16Type(), upperHalf(chosen)));
  }

  Value bitcast(Type type, Value value) { return arith::BitcastOp::create(*this, type, value); }

private:
  Value word(std::int64_t value) { return arith::ConstantIntOp::create(*this, value, 32); }

  Value upperHalf(Value bits) { return arith::ShRUIOp::create(*this, bits, word(16)); }

  /// The bits of an f32 whose last one says whether any were lost, so that rounding it again gives
  /// the same as rounding once.
  Value roundToOdd(Value exact) {
    Value nearest = arith::TruncFOp::create(*this, getF32Type(), exact);
    Value got = math::AbsFOp::create(*this, arith::ExtFOp::create(*this, exact.getType(), nearest));
    Value wanted = math::AbsFOp::create(*this, exact);
    auto oneIf = [&](arith::CmpFPredicate predicate) -> Value {
      Value holds = arith::CmpFOp::create(*this, predicate, got, wanted);
      return arith::ExtUIOp::create(*this, getI32Type(), holds);
    };
    Value bits = bitcast(getI32Type(), nearest);
    Value truncated = arith::SubIOp::create(*this, bits, oneIf(arith::CmpFPredicate::OGT));
    return arith::OrIOp::create(*this, truncated, oneIf(arith::CmpFPredicate::ONE));
  }
};

void replace(Operation* op, Value value) {
  op->getResult(0).replaceAllUsesWith(value);
  op->erase();
}

/// Afterwards bf16 is only moved, selected and bitcast.
void computeInFloat(Operation* op) {
  Converter b(op);
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    APInt bits = cast<FloatAttr>(constant.getValue()).getValue().bitcastToAPInt();
    Value integer = arith::ConstantOp::create(b, b.getIntegerAttr(b.getI16Type(), bits));
    return replace(op, b.bitcast(b.getBF16Type(), integer));
  }
  if (isa<arith::TruncFOp>(op))
    return replace(op, b.round(op->getOperand(0)));
  // The smallest normal f32 is that of bf16 too, so even math.isnormal carries over.
  for (OpOperand& operand : op->getOpOperands())
    if (isBfloat(operand.get().getType()))
      operand.set(b.widen(operand.get()));
  if (isa<arith::ExtFOp>(op) && op->getResult(0).getType().isF32())
    return replace(op, op->getOperand(0));
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    if (!isBfloat(result.getType()))
      continue;
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    // An f32 would round most integers twice.
    result.setType(isa<arith::SIToFPOp, arith::UIToFPOp>(op) ? b.getF64Type() : b.getF32Type());
    Value rounded = b.round(result);
    for (OpOperand* use : uses)
      use->set(rounded);
  }
}

void holdAsBits(Value value) {
  if (!isBfloat(value.getType()))
    return;
  Type bits = IntegerType::get(value.getContext(), 16);
  auto vector = dyn_cast<VectorType>(value.getType());
  value.setType(vector ? vector.clone(bits) : bits);
}

} // namespace

void emulateBfloat(ModuleOp module) {
  SmallVector<Operation*> computations;
  bool isUsed = false;
  module.walk([&](Operation* op) {
    if (llvm::none_of(op->getOperandTypes(), isBfloat) &&
        llvm::none_of(op->getResultTypes(), isBfloat))
      return;
    isUsed = true;
    if (isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
        !isa<arith::BitcastOp, arith::SelectOp>(op))
      computations.push_back(op);
  });
  if (!isUsed)
    return;
  llvm::for_each(computations, computeInFloat);
  module.walk([](Operation* op) { llvm::for_each(op->getResults(), holdAsBits); });
  module.walk([](Block* block) { llvm::for_each(block->getArguments(), holdAsBits); });
}

} // namespace irfarm::compiler
