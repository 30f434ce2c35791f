#include "compiler/dispatch/host_ops.h"

#include <llvm/ADT/StringMap.h>

namespace irfarm::compiler {

using namespace mlir;
using enum module::ScalarOp;

std::optional<module::ScalarOp> hostBinaryOp(Operation* op) {
  static const llvm::StringMap<module::ScalarOp> operations{{"addi", Add},
                                                            {"subi", Sub},
                                                            {"muli", Mul},
                                                            {"divsi", DivS},
                                                            {"divui", DivU},
                                                            {"remsi", RemS},
                                                            {"remui", RemU},
                                                            {"floordivsi", FloorDivS},
                                                            {"ceildivsi", CeilDivS},
                                                            {"ceildivui", CeilDivU},
                                                            {"andi", And},
                                                            {"ori", Or},
                                                            {"xori", Xor},
                                                            {"shli", Shl},
                                                            {"shrsi", ShrS},
                                                            {"shrui", ShrU},
                                                            {"minsi", MinS},
                                                            {"minui", MinU},
                                                            {"maxsi", MaxS},
                                                            {"maxui", MaxU},
                                                            {"addf", AddF},
                                                            {"subf", SubF},
                                                            {"mulf", MulF},
                                                            {"divf", DivF},
                                                            {"eq", Eq},
                                                            {"ne", Ne},
                                                            {"slt", LtS},
                                                            {"sle", LeS},
                                                            {"sgt", GtS},
                                                            {"sge", GeS},
                                                            {"ult", LtU},
                                                            {"ule", LeU},
                                                            {"ugt", GtU},
                                                            {"uge", GeU},
                                                            {"oeq", EqF},
                                                            {"olt", LtF},
                                                            {"ole", LeF},
                                                            {"ogt", GtF},
                                                            {"oge", GeF}};

  if (!isa<arith::ArithDialect>(op->getDialect()) || op->getNumOperands() != 2 ||
      isa<Float16Type, BFloat16Type>(op->getOperand(0).getType()))
    return std::nullopt;
  StringRef name = op->getName().stripDialect();
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    name = stringifyEnum(compare.getPredicate());
  if (auto compare = dyn_cast<arith::CmpFOp>(op)) {
    name = stringifyEnum(compare.getPredicate());
    // Unordered predicates are spelled like the unsigned ones.
    if (name.starts_with("u"))
      return std::nullopt;
  }
  auto found = operations.find(name);
  return found == operations.end() ? std::nullopt : std::optional(found->second);
}

bool isHostConversion(Operation* op) {
  return isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
             arith::IndexCastUIOp, arith::BitcastOp>(op);
}

Operation* findNonKernelOp(Operation* root) {
  Operation* found = nullptr;
  root->walk<WalkOrder::PreOrder>([&](Operation* op) {
    bool isKnown =
        isa<arith::ArithDialect, math::MathDialect, scf::SCFDialect, cf::ControlFlowDialect>(
            op->getDialect()) ||
        isa<linalg::IndexOp, linalg::YieldOp, tensor::ExtractOp>(op);
    if (op == root ||
        (isKnown && llvm::all_of(op->getResults(), irf::isScalar) &&
         (isa<tensor::ExtractOp>(op) || llvm::all_of(op->getOperands(), irf::isScalar))))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  });
  return found;
}

} // namespace irfarm::compiler
