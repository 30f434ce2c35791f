#include "compiler/deabstract/accesses.h"

#include "compiler/deabstract/rebuild.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// The innermost block that values cannot be threaded through, and the op that is to blame.
struct Barrier {
  Block* block = nullptr;
  Operation* cause = nullptr;
};

struct Scope {
  Barrier reads;
  Barrier writes;
};

struct Address {
  Index slot;
  Index leaf;
};

bool isScalarAlloca(Operation* op) {
  return isa<memref::AllocaOp>(op) && isScalarMemRef(op->getResult(0).getType());
}

bool isPayload(Operation* op) {
  return isa<tensor::GenerateOp, tensor::PadOp, linalg::LinalgOp>(op);
}

bool hasKnownExits(Region& region) {
  return llvm::all_of(region, [](Block& block) {
    return isBranch(&block.back()) || isa<scf::YieldOp>(block.back());
  });
}

/// One walk, definitions first. An address inherits its slot from the address that it is a field
/// of, so a use at any depth of fields counts against the slot.
class Finder {
public:
  Finder(irf::Layouts& layouts, const SlotSet& kept, Remarks& remarks)
      : layouts(layouts), kept(kept), remarks(remarks) {}

  Accesses run(func::FuncOp function) {
    visit(function.getBody(), addNode(), {});
    return std::move(found);
  }

private:
  /// Where control leaves a region, and by which op.
  using Exits = SmallVector<std::pair<Index, Operation*>, 2>;

  Index addNode(FlowNode node = {}) {
    auto index = static_cast<Index>(found.nodes.size());
    node.join = std::min(node.join, index);
    found.nodes.push_back(node);
    return index;
  }

  void connect(Index from, Index to, Operation* sender) {
    found.arcs.push_back({from, to});
    found.senders.push_back(sender);
  }

  void connect(const Exits& exits, Index to) {
    for (auto [from, sender] : exits)
      connect(from, to, sender);
  }

  Index follow(Index from) {
    Index node = addNode();
    connect(from, node, nullptr);
    return node;
  }

  Exits visit(Region& region, Index entry, Scope scope) {
    if (region.empty())
      return {};
    if (region.hasOneBlock()) {
      Block& block = region.front();
      return {{visit(block, entry, scope), block.empty() ? nullptr : &block.back()}};
    }
    SmallVector<Block*> blocks = irf::blocksInOrder(region);
    DenseMap<Block*, Index> starts(blocks.size());
    Operation* unknownBranch = nullptr;
    for (Block* block : blocks) {
      starts[block] = block == blocks.front() ? entry : addNode({.block = block});
      if (block->getNumSuccessors() > 0 && !isBranch(&block->back()))
        unknownBranch = &block->back();
    }
    Exits exits;
    for (Block* block : blocks) {
      if (unknownBranch)
        scope.reads = scope.writes = {block, unknownBranch};
      Index last = visit(*block, starts[block], scope);
      for (Block* successor : block->getSuccessors())
        connect(last, starts[successor], &block->back());
      if (!block->empty() && block->getNumSuccessors() == 0)
        exits.emplace_back(last, &block->back());
    }
    return exits;
  }

  /// Returns the node in which the block ends.
  Index visit(Block& block, Index node, const Scope& scope) {
    for (Operation& op : block) {
      record(&op, node, scope);
      if (op.getNumRegions() == 0)
        continue;
      std::size_t nodes = found.nodes.size();
      std::size_t arcs = found.arcs.size();
      std::size_t accesses = found.list.size();
      Index next = visitRegions(&op, node, scope);
      if (found.list.size() > accesses) {
        node = next;
      } else {
        found.nodes.resize(nodes);
        found.arcs.resize(arcs);
        found.senders.resize(arcs);
      }
    }
    return node;
  }

  Index visitRegions(Operation* op, Index before, const Scope& scope) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      return visitFor(loop, before, scope);
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return visitWhile(loop, before, scope);
    if (isa<scf::IfOp, scf::IndexSwitchOp>(op) ||
        (isa<scf::ExecuteRegionOp>(op) && hasKnownExits(op->getRegion(0))))
      return visitArms(op, before, scope);
    for (Region& region : op->getRegions())
      if (!region.empty()) {
        Barrier barrier{&region.front(), op};
        visit(region, follow(before), {isPayload(op) ? scope.reads : barrier, barrier});
      }
    return follow(before);
  }

  Index visitArms(Operation* op, Index before, const Scope& scope) {
    bool hasOneArm = op->getNumRegions() == 1;
    Index exit = addNode({.op = op, .isExit = true, .isOutside = hasOneArm});
    for (Region& arm : op->getRegions())
      connect(arm.empty() ? Exits{{before, op}} : visit(arm, follow(before), scope), exit);
    if (hasOneArm)
      connect(before, exit, nullptr);
    return exit;
  }

  Index visitFor(scf::ForOp op, Index before, const Scope& scope) {
    Index body = addNode({.block = op.getBody(), .op = op});
    Index exit = addNode({.block = op.getBody(), .op = op, .join = body, .isExit = true});
    Exits yield = visit(op.getRegion(), body, scope);
    for (Index node : {body, exit}) {
      connect(before, node, op);
      connect(yield, node);
    }
    return exit;
  }

  Index visitWhile(scf::WhileOp op, Index before, const Scope& scope) {
    Index test = addNode({.block = op.getBeforeBody()});
    Index body = addNode({.block = op.getAfterBody(), .op = op, .isOutside = true});
    Index exit = addNode(
        {.block = op.getAfterBody(), .op = op, .join = body, .isExit = true, .isOutside = true});
    connect(before, test, op);
    Exits condition = visit(op.getBefore(), test, scope);
    connect(visit(op.getAfter(), body, scope), test);
    for (Index node : {body, exit}) {
      connect(condition, node);
      connect(before, node, nullptr);
    }
    return exit;
  }

  void record(Operation* op, Index node, const Scope& scope) {
    if ((isa<irf::SlotOp>(op) && !kept.contains(op)) || isScalarAlloca(op)) {
      auto slot = static_cast<Index>(found.slots.size());
      addresses[op->getResult(0)] = {slot, 0};
      found.slots.push_back({op});
      found.list.push_back({op, slot, 0, node, noIndex, Access::Declare});
      homes.push_back(scope);
    }
    for (OpOperand& use : op->getOpOperands())
      if (isa<irf::SlotType, MemRefType>(use.get().getType()))
        if (auto entry = addresses.find(use.get()); entry != addresses.end())
          recordUse(use, entry->second, node, scope);
  }

  void recordUse(OpOperand& use, Address address, Index node, const Scope& scope) {
    Operation* op = use.getOwner();
    if (found.slots[address.slot].escapes)
      return;
    if (auto field = dyn_cast<irf::FieldOp>(op)) {
      const irf::Layout* layout = layouts.of(field.getSlot().getType().getContent());
      addresses[field] = {address.slot, address.leaf + layout->firstLeaf[field.getPosition()]};
      found.fields.emplace_back(op, address.slot);
      return;
    }
    if (auto call = dyn_cast<func::CallOp>(op))
      return escape(address, op, "it is passed to @" + call.getCallee() + ", which is not inlined");
    bool loads = isa<irf::LoadOp, memref::LoadOp>(op);
    bool stores = isa<irf::StoreOp, memref::StoreOp>(op);
    if (!loads && !stores && !isa<irf::DestroyOp>(op))
      return escape(address, op, "its address is an operand of '" + nameOf(op) + "'");
    if (stores && use.getOperandNumber() == 0)
      return escape(address, op, "its address is stored");
    for (Value index : op->getOperands().drop_front(stores ? 2 : 1))
      if (!matchPattern(index, m_Zero()))
        return escape(address, op, "an index is not the constant 0");
    const Scope& home = homes[address.slot];
    if (scope.reads.block != home.reads.block)
      return escape(address, op,
                    "the control flow of '" + nameOf(scope.reads.cause) + "' is unknown");
    if (!loads && scope.writes.block != home.writes.block)
      return escape(address, op,
                    "it is written in the body of '" + nameOf(scope.writes.cause) + "'");

    Access access{op, address.slot, address.leaf, node, noIndex, Access::Destroy};
    if (loads) {
      access.kind = Access::Load;
      if (llvm::any_of(op->getUsers(), llvm::IsaPred<irf::StoreOp, memref::StoreOp>))
        storedLoads[op] = found.list.size();
    } else if (stores) {
      access.kind = Access::Store;
      if (Operation* source = op->getOperand(0).getDefiningOp();
          isa_and_present<irf::LoadOp, memref::LoadOp>(source))
        access.source = storedLoads.lookup_or(source, noIndex);
    }
    found.list.push_back(access);
  }

  static StringRef nameOf(Operation* op) { return op->getName().getStringRef(); }

  void escape(Address address, Operation* user, const Twine& reason) {
    Slot& slot = found.slots[address.slot];
    slot.escapes = true;
    if (auto remark = remarks.add(slot.op->getLoc())) {
      *remark << "this slot stays in memory: " << reason;
      remark->attachNote(user->getLoc()) << "it escapes here";
    }
  }

  irf::Layouts& layouts;
  const SlotSet& kept;
  Remarks& remarks;
  Accesses found;
  std::vector<Scope> homes; ///< By slot.
  DenseMap<Value, Address> addresses;
  DenseMap<Operation*, Index> storedLoads;
};

} // namespace

Accesses findAccesses(func::FuncOp function, irf::Layouts& layouts, const SlotSet& kept,
                      Remarks& remarks) {
  return Finder(layouts, kept, remarks).run(function);
}

} // namespace irfarm::compiler
