#include "compiler/deabstract/definitions.h"
#include "compiler/deabstract/rebuild.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// What a memref holds on a path that never wrote it.
Value zeroFor(memref::AllocaOp slot) {
  OpBuilder builder(slot);
  Location location = slot.getLoc();
  Type type = slot.getType().getElementType();
  if (type.isSignlessIntOrIndexOrFloat())
    return arith::ConstantOp::create(builder, location, builder.getZeroAttr(type));
  // `arith` has no constant of this type, so the value stays as arbitrary as it was.
  Value fresh = memref::AllocaOp::create(builder, location, MemRefType::get({}, type));
  return memref::LoadOp::create(builder, location, fresh, ValueRange());
}

/// Turns the phis that are still needed into arguments and results. Each block, terminator and
/// structured op changes once, however many variables pass through it.
class Rewriter {
public:
  Rewriter(const Accesses& accesses, Definitions& definitions)
      : accesses(accesses), definitions(definitions), carried(accesses.arcs.size()) {}

  void run() {
    // Stores go first, so a load that only fed them keeps no phi alive.
    for (const Access& access : accesses.list)
      if ((access.kind == Access::Store || access.kind == Access::Destroy) &&
          accesses.isPromoted(access))
        access.op->erase();
    std::vector<Index> live = findLivePhis();
    Groups byJoin(accesses.nodes.size(), live.size(),
                  [&](Index at) { return nodeOf(live[at]).join; });
    SmallVector<Index> phis;
    for (Index join = 0; join < accesses.nodes.size(); ++join) {
      phis.clear();
      for (Index at : byJoin[join])
        phis.push_back(live[at]);
      if (!phis.empty())
        addReceivers(phis);
    }
    addOperands();

    for (auto [index, access] : llvm::enumerate(accesses.list))
      if (access.kind == Access::Load && accesses.isPromoted(access)) {
        if (!access.op->use_empty())
          access.op->getResult(0).replaceAllUsesWith(valueOf(index));
        access.op->erase();
      }
    for (auto [field, slot] : llvm::reverse(accesses.fields))
      if (!accesses.slots[slot].escapes)
        field->erase();
    for (const Slot& slot : accesses.slots)
      if (!slot.escapes)
        slot.op->erase();
    // Last, because definitions and senders refer to the old ops.
    for (auto [old, wider] : rebuilt) {
      wider->setOperands(old->getOperands());
      old->replaceAllUsesWith(wider->getResults().take_front(old->getNumResults()));
      old->erase();
    }
  }

private:
  const FlowNode& nodeOf(Index phi) const { return accesses.nodes[definitions.phi(phi)->node]; }

  Value valueOf(Index definition) {
    definition = definitions.resolve(definition);
    Value& value = definitions.values[definition];
    if (!value)
      value = zeroFor(cast<memref::AllocaOp>(accesses.list[definition].op));
    return value;
  }

  /// In ascending order.
  std::vector<Index> findLivePhis() {
    std::vector<bool> isLive(definitions.sameAs.size());
    SmallVector<const Phi*> pending;
    auto reach = [&](Index definition) {
      definition = definitions.resolve(definition);
      if (const Phi* phi = definitions.phi(definition); phi && !isLive[definition]) {
        isLive[definition] = true;
        pending.push_back(phi);
      }
    };
    for (auto [index, access] : llvm::enumerate(accesses.list))
      if (access.kind == Access::Load && accesses.isPromoted(access) && !access.op->use_empty())
        reach(index);
    while (!pending.empty())
      llvm::for_each(definitions.inputsOf(*pending.pop_back_val()), reach);
    std::vector<Index> live;
    for (Index phi = definitions.firstPhi; phi < isLive.size(); ++phi)
      if (isLive[phi])
        live.push_back(phi);
    return live;
  }

  /// `phis` are those of one join. A variable's phis in a loop's body and at its exit have the same
  /// inputs, and share one position.
  void addReceivers(ArrayRef<Index> phis) {
    auto isFirst = [&](std::size_t at) {
      return at == 0 ||
             definitions.phi(phis[at])->variable != definitions.phi(phis[at - 1])->variable;
    };
    SmallVector<const Phi*> added;
    for (std::size_t at = 0; at < phis.size(); ++at)
      if (isFirst(at))
        added.push_back(definitions.phi(phis[at]));

    const FlowNode& node = nodeOf(phis.front());
    ValueRange arguments;
    ValueRange results;
    if (node.block) {
      for (const Phi* phi : added)
        node.block->addArgument(phi->type, node.block->front().getLoc());
      arguments = node.block->getArguments().take_back(added.size());
    }
    if (node.op) {
      SmallVector<Type> types(node.op->getResultTypes());
      for (const Phi* phi : added)
        types.push_back(phi->type);
      rebuilt.emplace_back(node.op, withResults(node.op, types));
      results = rebuilt.back().second->getResults().take_back(added.size());
    }
    for (std::size_t at = 0, count = 0; at < phis.size(); ++at) {
      count += isFirst(at) ? 1 : 0;
      definitions.values[phis[at]] = (nodeOf(phis[at]).isExit ? results : arguments)[count - 1];
    }

    std::size_t input = 0;
    for (Index arc : definitions.incoming[node.join]) {
      if (!accesses.senders[arc])
        continue;
      carried[arc] = {sent.size(), added.size()};
      for (const Phi* phi : added)
        sent.push_back(definitions.inputsOf(*phi)[input]);
      ++input;
    }
  }

  void appendCarried(Index arc, SmallVectorImpl<Value>& operands) {
    for (Index definition : ArrayRef(sent).slice(carried[arc].first, carried[arc].second))
      operands.push_back(valueOf(definition));
  }

  void addOperands() {
    SmallVector<Value> operands;
    for (Index arc = 0; arc < carried.size(); ++arc) {
      if (carried[arc].second == 0)
        continue;
      Operation* sender = accesses.senders[arc];
      if (isBranch(sender)) {
        arc = addBranchOperands(arc);
        continue;
      }
      operands.clear();
      appendCarried(arc, operands);
      if (isa<scf::IfOp>(sender)) { // It had no `else`, and its replacement precedes it.
        OpBuilder builder(sender->getContext());
        builder.createBlock(&cast<scf::IfOp>(sender->getPrevNode()).getElseRegion());
        scf::YieldOp::create(builder, sender->getLoc(), operands);
      } else {
        sender->insertOperands(sender->getNumOperands(), operands);
      }
    }
  }

  /// Handles all arcs of the branch that `arc` is one of, and returns the last.
  Index addBranchOperands(Index arc) {
    Operation* branch = accesses.senders[arc];
    while (arc > 0 && accesses.senders[arc - 1] == branch)
      --arc;
    OperandRange old = branch->getOperands();
    SmallVector<Value> operands;
    auto keep = [&](std::size_t count) {
      llvm::append_range(operands, old.take_front(count));
      old = old.drop_front(count);
    };
    keep(isa<cf::BranchOp>(branch) ? 0 : 1);
    for (Block* successor : branch->getSuccessors()) {
      keep(successor->getNumArguments() - carried[arc].second);
      appendCarried(arc++, operands);
    }
    setBranchOperands(branch, operands);
    return arc - 1;
  }

  const Accesses& accesses;
  Definitions& definitions;
  std::vector<Index> sent;                      ///< The definitions that become new operands.
  std::vector<std::pair<Index, Index>> carried; ///< By arc: a start in `sent`, and a count.
  std::vector<std::pair<Operation*, Operation*>> rebuilt;
};

} // namespace

LogicalResult promoteSlots(ModuleOp module, irf::Layouts& layouts, const SlotSet& kept) {
  Remarks remarks("slots stay in memory");
  for (auto function : module.getOps<func::FuncOp>()) {
    Accesses accesses = findAccesses(function, layouts, kept, remarks);
    if (accesses.slots.empty())
      continue;
    FailureOr<Definitions> definitions = findDefinitions(accesses, layouts);
    if (failed(definitions))
      return failure();
    Rewriter(accesses, *definitions).run();
  }
  remarks.finish();
  return success();
}

} // namespace irfarm::compiler
