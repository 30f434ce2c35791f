#include "compiler/codegen/accumulator.h"

#include <limits>

namespace irfarm::compiler {

using namespace mlir;

Accumulator::Accumulator(Operation* combiner) : combiner(combiner) {
  Builder b(combiner);
  Type element = combiner->getResult(0).getType();
  bool isLong = irf::elementBytes(element) == 8;
  if (isa<FloatType>(element))
    wide = isLong ? b.getF64Type() : b.getF32Type();
  else
    wide = b.getIntegerType(isLong ? 64 : 32);
}

Value Accumulator::identity(ImplicitLocOpBuilder& b) const {
  using Limits = std::numeric_limits<double>;
  if (isa<FloatType>(wide)) {
    double value = llvm::TypeSwitch<Operation*, double>(combiner)
                       .Case([](arith::AddFOp) { return -0.0; })
                       .Case([](arith::MulFOp) { return 1.0; })
                       .Case([](arith::MinimumFOp) { return Limits::infinity(); })
                       .Case([](arith::MaximumFOp) { return -Limits::infinity(); })
                       .Default(Limits::quiet_NaN());
    return arith::ConstantOp::create(b, b.getFloatAttr(wide, value));
  }
  unsigned bits = wide.getIntOrFloatBitWidth();
  APInt value =
      llvm::TypeSwitch<Operation*, APInt>(combiner)
          .Case([&](arith::MulIOp) { return APInt(bits, 1); })
          .Case<arith::AndIOp, arith::MinUIOp>([&](auto) { return APInt::getAllOnes(bits); })
          .Case([&](arith::MinSIOp) { return APInt::getSignedMaxValue(bits); })
          .Case([&](arith::MaxSIOp) { return APInt::getSignedMinValue(bits); })
          .Default(APInt::getZero(bits));
  return arith::ConstantOp::create(b, b.getIntegerAttr(wide, value));
}

/// The combiner's flags are dropped: a promise not to overflow holds only for its own order.
Value Accumulator::combine(ImplicitLocOpBuilder& b, Value left, Value right) const {
  OperationState state(b.getLoc(), combiner->getName(), {left, right}, wide);
  return b.insert(Operation::create(state))->getResult(0);
}

Value Accumulator::widen(ImplicitLocOpBuilder& b, Value element) const {
  if (element.getType() == wide)
    return element;
  if (element.getType().isIndex())
    return arith::IndexCastOp::create(b, wide, element);
  if (isa<FloatType>(wide))
    return arith::ExtFOp::create(b, wide, element);
  if (isa<arith::MinSIOp, arith::MaxSIOp>(combiner))
    return arith::ExtSIOp::create(b, wide, element);
  return arith::ExtUIOp::create(b, wide, element);
}

Value Accumulator::narrow(ImplicitLocOpBuilder& b, Value total) const {
  Type element = combiner->getResult(0).getType();
  if (element == wide)
    return total;
  if (isa<FloatType>(wide))
    return arith::TruncFOp::create(b, element, total);
  return getValueOrCreateCastToIndexLike(b, b.getLoc(), element, total);
}

} // namespace irfarm::compiler
