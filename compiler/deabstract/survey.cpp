#include "compiler/deabstract/rebuild.h"
#include "compiler/deabstract/steps.h"

#include <mlir/IR/RegionKindInterface.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// The ops that `flatten` can rewrite, and those that it refuses only if inlining leaves them.
bool mayHoldAggregates(Operation* op) {
  return isBranch(op) ||
         isa<irf::PackOp, irf::ExtractOp, irf::LoadOp, irf::StoreOp, irf::TensorOp, func::FuncOp,
             func::CallOp, func::CallIndirectOp, func::ConstantOp, func::ReturnOp, arith::SelectOp,
             scf::IfOp, scf::ForOp, scf::WhileOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
             scf::YieldOp, scf::ConditionOp>(op);
}

InFlightDiagnostic refuse(Operation* op) {
  return emitError(op->getLoc()) << "cannot deabstract '" << op->getName() << "': ";
}

/// Only a graph region allows anything else.
LogicalResult checkOperandsComeFirst(Operation* op) {
  for (Value operand : op->getOperands())
    if (Operation* source = operand.getDefiningOp())
      if (Operation* user = source->getBlock()->findAncestorOpInBlock(*op);
          user && !source->isBeforeInBlock(user))
        return refuse(op) << "it uses a value before its definition";
  return success();
}

class Surveyor {
public:
  Surveyor(Survey& survey, irf::Layouts& layouts) : survey(survey), layouts(layouts) {}

  LogicalResult visitFunction(func::FuncOp op) {
    survey.functions.emplace_back().op = op;
    return success(succeeded(checkTypes(op, op.getArgumentTypes())) &&
                   succeeded(checkTypes(op, op.getResultTypes())) &&
                   succeeded(visit(op.getBody(), 0, /*inGraph=*/false)));
  }

private:
  LogicalResult checkType(Operation* op, Type type) {
    auto slot = dyn_cast<irf::SlotType>(type);
    Type content = slot ? slot.getContent() : type;
    if (!irf::isAggregate(content))
      return success();
    survey.needsFlattening = true;
    if (!layouts.of(content))
      return refuse(op) << "an aggregate is past the limit of " << irf::maxFields << " fields or "
                        << irf::maxNesting << " levels";
    if (!slot && !mayHoldAggregates(op))
      return refuse(op) << "its structs and tuples cannot be split";
    return success();
  }

  template <typename Types>
  LogicalResult checkTypes(Operation* op, const Types& types) {
    return success(llvm::all_of(types, [&](Type type) { return succeeded(checkType(op, type)); }));
  }

  LogicalResult visit(Region& region, unsigned depth, bool inGraph) {
    Survey::Function& function = survey.functions.back();
    function.depth = std::max(function.depth, depth);
    for (Block* block : keepReachableBlocks(region)) {
      if (failed(checkTypes(region.getParentOp(), block->getArgumentTypes())))
        return failure();
      for (Operation& op : *block) {
        ++function.size;
        if ((inGraph && failed(checkOperandsComeFirst(&op))) || failed(visit(&op, depth)))
          return failure();
        for (Region& nested : op.getRegions())
          if (failed(visit(nested, depth + 1,
                           inGraph || mayBeGraphRegion(nested) || !op.isRegistered())))
            return failure();
      }
    }
    return success();
  }

  LogicalResult visit(Operation* op, unsigned depth) {
    if (isa<func::CallOp, func::CallIndirectOp, func::ConstantOp>(op))
      survey.functions.back().calls.push_back({op, depth});
    if (auto alloca = dyn_cast<memref::AllocaOp>(op))
      survey.functions.back().hasBuffer |= !isScalarMemRef(alloca.getType());
    if (auto address = dyn_cast<func::ConstantOp>(op)) {
      auto type = cast<FunctionType>(address.getType());
      if (failed(checkTypes(op, type.getInputs())) || failed(checkTypes(op, type.getResults())))
        return failure();
    }
    if (op->getNumRegions() > 0 && (op->hasTrait<OpTrait::SymbolTable>() || isa<func::FuncOp>(op)))
      return refuse(op) << "it is inside a function";
    survey.hasSlots |= isa<irf::SlotOp, memref::AllocaOp>(op);
    survey.needsFlattening |= isa<irf::BeginAccessOp, irf::CopyOp, irf::TensorOp>(op);
    return success(succeeded(checkTypes(op, op->getResultTypes())) &&
                   (mayHoldAggregates(op) || succeeded(checkTypes(op, op->getOperandTypes()))));
  }

  Survey& survey;
  irf::Layouts& layouts;
};

} // namespace

FailureOr<Survey> surveyModule(ModuleOp module, irf::Layouts& layouts) {
  Survey survey;
  Surveyor surveyor(survey, layouts);
  for (Operation& op : *module.getBody()) {
    if (auto function = dyn_cast<func::FuncOp>(op)) {
      if (failed(surveyor.visitFunction(function)))
        return failure();
      continue;
    }
    op.walk([&](Operation* user) {
      user->getAttrDictionary().walk(
          [&](SymbolRefAttr name) { survey.referenced.insert(name.getRootReference()); });
    });
  }
  return survey;
}

} // namespace irfarm::compiler
