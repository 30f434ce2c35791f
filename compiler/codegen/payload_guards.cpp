#include "compiler/codegen/payload_guards.h"

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

namespace irfarm::compiler {

using namespace mlir;
using enum arith::CmpIPredicate;

void PayloadGuards::checkIndices(ValueRange indices, ValueRange extents) {
  Value inside = integer(builder.getI1Type(), -1);
  for (auto [position, extent] : llvm::zip(indices, extents))
    inside = builder.createOrFold<arith::AndIOp>(compare(ult, position, extent), inside);
  faultUnless(inside, module::Fault::OutOfBounds);
}

void PayloadGuards::guard(Operation* op) {
  llvm::TypeSwitch<Operation*>(op)
      .Case<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(
          [&](auto) { guardDivisor(op, /*isSigned=*/false); })
      .Case<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp, arith::FloorDivSIOp>(
          [&](auto) { guardDivisor(op, /*isSigned=*/true); })
      .Case<arith::AddUIExtendedOp, arith::MulSIExtendedOp, arith::MulUIExtendedOp, math::FPowIOp>(
          [&](auto) { widenIndices(op); })
      .Case([&](math::IPowIOp power) {
        guardPower(power);
        widenIndices(op);
      })
      .Case([&](scf::ForOp loop) { countTrips(loop); })
      .Case([&](scf::IndexSwitchOp choice) { numberCases(choice); })
      .Case([&](cf::AssertOp assertion) {
        require(assertion.getArg(), assertion.getMsg());
        assertion.erase();
      });
}

Value PayloadGuards::integer(Type type, std::int64_t value) {
  return arith::ConstantOp::create(builder, builder.getIntegerAttr(type, value));
}

Value PayloadGuards::compare(arith::CmpIPredicate predicate, Value left, Value right) {
  return builder.createOrFold<arith::CmpIOp>(predicate, left, right);
}

void PayloadGuards::faultUnless(Value condition, module::Fault fault) {
  if (matchPattern(condition, m_One()))
    return;
  auto branch = scf::IfOp::create(builder, condition, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard restore(builder);
  builder.setInsertionPointToStart(branch.elseBlock());
  Value code = integer(builder.getI32Type(), static_cast<std::uint32_t>(fault));
  auto write = LLVM::StoreOp::create(builder, code, faultWord, /*alignment=*/4);
  write.setOrdering(LLVM::AtomicOrdering::monotonic);
  write->setDiscardableAttr(faultAttr, builder.getUnitAttr());
}

void PayloadGuards::require(Value condition, StringRef message) {
  auto first = static_cast<std::uint32_t>(module::Fault::FirstAssertion);
  faultUnless(condition, static_cast<module::Fault>(first + kernel.assertions.size()));
  kernel.assertions.emplace_back(message);
}

/// The processor also traps on the one quotient that overflows. Dividing by 1 gives it its wrapped
/// result.
void PayloadGuards::guardDivisor(Operation* op, bool isSigned) {
  Value divisor = op->getOperand(1);
  Type type = divisor.getType();
  faultUnless(compare(ne, divisor, integer(type, 0)), module::Fault::DivisionByZero);
  if (!isSigned)
    return;
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  Value least = integer(type, APInt::getSignedMinValue(width).getSExtValue());
  Value left = compare(ne, op->getOperand(0), least);
  Value right = compare(ne, divisor, integer(type, -1));
  Value isSafe = builder.createOrFold<arith::OrIOp>(left, right);
  op->setOperand(1, builder.createOrFold<arith::SelectOp>(isSafe, divisor, integer(type, 1)));
}

/// Upstream divides by zero here, which traps or not as LLVM's optimiser sees fit.
void PayloadGuards::guardPower(math::IPowIOp op) {
  Value zero = integer(op.getType(), 0);
  Value hasBase = compare(ne, op.getLhs(), zero);
  Value isNatural = compare(sge, op.getRhs(), zero);
  require(builder.createOrFold<arith::OrIOp>(hasBase, isNatural),
          "math.ipowi raises zero to a negative power");
}

/// A counter that steps past its bound may wrap and never end, so the loop counts its trips.
void PayloadGuards::countTrips(scf::ForOp loop) {
  Value first = loop.getLowerBound();
  Value step = loop.getStep();
  if (matchPattern(step, m_One()))
    return;
  Value zero = integer(step.getType(), 0);
  Value one = integer(step.getType(), 1);
  require(compare(loop.getUnsignedCmp() ? ugt : sgt, step, zero), irf::badStepMessage);
  Value runs = compare(loop.getUnsignedCmp() ? ult : slt, first, loop.getUpperBound());
  Value span = arith::SubIOp::create(builder, loop.getUpperBound(), first);
  Value trips = arith::CeilDivUIOp::create(builder, span, step);
  loop.setLowerBound(zero);
  loop.setUpperBound(arith::SelectOp::create(builder, runs, trips, zero));
  loop.setStep(one);
  loop.setUnsignedCmp(true);

  builder.setInsertionPointToStart(loop.getBody());
  auto offset = arith::MulIOp::create(builder, loop.getInductionVar(), step);
  Value counter = arith::AddIOp::create(builder, offset, first);
  loop.getInductionVar().replaceAllUsesExcept(counter, offset);
}

/// Upstream compares only 32 bits of the selector.
void PayloadGuards::numberCases(scf::IndexSwitchOp op) {
  Type type = builder.getIndexType();
  Value number = integer(type, op.getNumCases());
  for (auto [position, value] : llvm::enumerate(op.getCases())) {
    Value matches = compare(eq, op.getArg(), integer(type, value));
    number = arith::SelectOp::create(builder, matches,
                                     integer(type, static_cast<std::int64_t>(position)), number);
  }
  op.getArgMutable().assign(number);
  op.setCases(llvm::to_vector(llvm::seq<std::int64_t>(op.getNumCases())));
}

/// Upstream lowers these ops only on integers of a fixed width.
void PayloadGuards::widenIndices(Operation* op) {
  for (OpOperand& operand : op->getOpOperands())
    if (operand.get().getType().isIndex())
      operand.set(arith::IndexCastOp::create(builder, builder.getI64Type(), operand.get()));
  builder.setInsertionPointAfter(op);
  for (Value result : op->getResults())
    if (result.getType().isIndex()) {
      result.setType(builder.getI64Type());
      auto back = arith::IndexCastOp::create(builder, builder.getIndexType(), result);
      result.replaceAllUsesExcept(back, back);
    }
}

} // namespace irfarm::compiler
