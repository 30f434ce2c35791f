#include "compiler/codegen/libdevice_calls.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// The name in C of the function for doubles, or nothing.
StringRef functionFor(Operation* op) {
  using namespace math;
  if (isa<arith::RemFOp>(op))
    return "fmod";
  if (isa<PowFOp>(op))
    return "pow";
  if (isa<AcosOp, AcoshOp, AsinOp, AsinhOp, AtanOp, Atan2Op, AtanhOp, CbrtOp, CosOp, CoshOp, ErfOp,
          ErfcOp, ExpOp, Exp2Op, ExpM1Op, LogOp, Log10Op, Log1pOp, Log2Op, SinOp, SinhOp, TanOp,
          TanhOp>(op))
    return op->getName().stripDialect();
  return "";
}

} // namespace

void callLibdevice(ModuleOp module) {
  module.walk([](math::SincosOp op) {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    op.getSin().replaceAllUsesWith(math::SinOp::create(b, op.getOperand()));
    op.getCos().replaceAllUsesWith(math::CosOp::create(b, op.getOperand()));
    op.erase();
  });
  SymbolTable symbols(module);
  module.walk([&](Operation* op) {
    StringRef stem = functionFor(op);
    if (stem.empty())
      return;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Type own = op->getResult(0).getType();
    Type type = own.isF16() ? b.getF32Type() : own;
    SmallVector<Value> operands = op->getOperands();
    if (type != own)
      for (Value& operand : operands)
        operand = arith::ExtFOp::create(b, type, operand);

    std::string name = ("__nv_" + stem + (type.isF32() ? "f" : "")).str();
    auto callee = symbols.lookup<func::FuncOp>(name);
    if (!callee) {
      callee = func::FuncOp::create(module.getLoc(), name,
                                    b.getFunctionType(ValueRange(operands).getTypes(), type));
      callee.setPrivate();
      symbols.insert(callee, module.getBody()->begin());
    }
    Value result = func::CallOp::create(b, callee, operands).getResult(0);
    if (type != own)
      result = arith::TruncFOp::create(b, own, result);
    op->getResult(0).replaceAllUsesWith(result);
    op->erase();
  });
}

} // namespace irfarm::compiler
