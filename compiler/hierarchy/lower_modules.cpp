#include "compiler/hierarchy/fields.h"
#include "compiler/hierarchy/steps.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

func::CallOp callOf(OpBuilder& builder, irf::InstanceOp instance, std::size_t choice) {
  return func::CallOp::create(builder, instance.getLoc(),
                              cast<FlatSymbolRefAttr>(instance.getModules()[choice]),
                              instance.getResultTypes(), instance.getInputs());
}

Operation* switchOf(OpBuilder& builder, irf::InstanceOp instance) {
  Location place = instance.getLoc();
  std::int64_t count = std::ssize(instance.getModules());
  Value isInRange =
      arith::CmpIOp::create(builder, place, arith::CmpIPredicate::ult, instance.getChoice(),
                            arith::ConstantIndexOp::create(builder, place, count));
  cf::AssertOp::create(builder, place, isInRange,
                       "the choice of an instance is not below " + std::to_string(count));
  // The last module is the default.
  auto result =
      scf::IndexSwitchOp::create(builder, place, instance.getResultTypes(), instance.getChoice(),
                                 llvm::to_vector(llvm::seq(count - 1)), count - 1);
  for (std::int64_t choice = 0; choice < count; ++choice) {
    builder.createBlock(choice + 1 < count ? &result.getCaseRegions()[choice]
                                           : &result.getDefaultRegion());
    scf::YieldOp::create(builder, place, callOf(builder, instance, choice).getResults());
  }
  return result;
}

void lowerUser(Operation* op, const ModuleTable& table, FieldIds& ids) {
  OpBuilder builder(op);
  if (auto probe = dyn_cast<irf::ProbeOp>(op)) {
    const Target& target = *table.find(irf::labelOf(probe.getTarget()));
    probe.replaceAllUsesWith(
        extractField(builder, op->getLoc(), target.value(), target.field, ids));
  } else if (auto instance = dyn_cast<irf::InstanceOp>(op); instance && !instance.getBound()) {
    op->replaceAllUsesWith(instance.getChoice() ? switchOf(builder, instance)
                                                : callOf(builder, instance, 0).getOperation());
  }
  op->erase();
}

/// Definitions go first, so each use moves once. Only dead blocks can hold a cycle of wires.
void eraseWires(Region& region) {
  if (!region.empty() && !region.hasOneBlock()) {
    IRRewriter rewriter(region.getContext());
    (void)eraseUnreachableBlocks(rewriter, region);
  }
  for (Block* block : irf::blocksInOrder(region))
    for (Operation& op : llvm::make_early_inc_range(*block)) {
      if (auto wire = dyn_cast<irf::WireOp>(op)) {
        wire.replaceAllUsesWith(wire.getInput());
        wire.erase();
      } else {
        llvm::for_each(op.getRegions(), eraseWires);
      }
    }
}

void replaceWithFunction(irf::ModuleOp module) {
  OpBuilder builder(module);
  auto function =
      func::FuncOp::create(builder, module.getLoc(), module.getName(), module.getFunctionType());
  function.setSymVisibilityAttr(module.getSymVisibilityAttr());
  for (NamedAttribute attribute : module->getDiscardableAttrs())
    function->setAttr(attribute.getName(), attribute.getValue());
  function.getBody().takeBody(module.getBody());
  module.erase();
  for (Block& block : function.getBody())
    if (auto output = dyn_cast<irf::OutputOp>(block.back())) {
      builder.setInsertionPoint(output);
      func::ReturnOp::create(builder, output.getLoc(), output.getValues());
      output.erase();
    }
}

} // namespace

void lowerModules(ModuleOp top, const LabelTables& tables) {
  for (Operation& op : llvm::make_early_inc_range(*top.getBody())) {
    if (auto bind = dyn_cast<irf::BindOp>(op)) {
      SymbolRefAttr target = bind.getTarget();
      cast<irf::InstanceOp>(tables.find(target.getRootReference())->find(irf::labelOf(target))->op)
          .setBound(false);
    }
    if (isa<irf::PathOp, irf::BindOp, irf::VerbatimOp>(op))
      op.erase();
  }
  FieldIds ids;
  for (const ModuleTable& table : tables.modules()) {
    for (Operation* user : table.users)
      lowerUser(user, table, ids);
    eraseWires(table.op->getRegion(0));
    replaceWithFunction(table.op);
  }
}

} // namespace irfarm::compiler
