#include "compiler/schedule/schedule.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// Exact liveness costs values times blocks. A tensor that lives across more edges than this for
/// each use is kept until its definition runs again or its function returns.
constexpr std::int64_t edgesPerUse = 128;

/// Gives each edge of a multi-way branch a block, where tensors can die on that edge alone.
void splitEdges(Region& region) {
  for (Block* block : irf::blocksInOrder(region)) {
    auto branch = dyn_cast<BranchOpInterface>(block->getTerminator());
    if (!branch || isa<cf::BranchOp>(branch))
      continue;
    for (unsigned edge = branch->getNumSuccessors(); edge-- > 0;) {
      OpBuilder builder(region.getContext());
      Block* middle = builder.createBlock(&region, std::next(block->getIterator()));
      SuccessorOperands operands = branch.getSuccessorOperands(edge);
      cf::BranchOp::create(builder, branch.getLoc(), branch->getSuccessor(edge),
                           operands.getForwardedOperands());
      operands.erase(0, operands.size());
      branch->setSuccessor(middle, edge);
    }
  }
}

/// A block must consume or release each tensor that dies in it, and only borrows all others.
class LifetimeAssigner {
public:
  /// `handed` are tensors from outside that die in this region.
  void run(Region& region, ArrayRef<Value> handed) {
    if (!region.hasOneBlock())
      splitEdges(region);
    DenseMap<Block*, SmallVector<Value>> dying;
    SmallVector<Block*> blocks = irf::blocksInOrder(region);
    if (!handed.empty())
      dying[&region.front()].assign(handed.begin(), handed.end());
    for (Block* block : blocks) {
      auto place = [&](Value value) {
        if (!irf::ownsBuffer(value))
          return;
        if (blocks.size() == 1)
          dying[block].push_back(value);
        else
          for (Block* last : lastBlocks(value, region))
            dying[last].push_back(value);
      };
      llvm::for_each(block->getArguments(), place);
      for (Operation& op : *block)
        llvm::for_each(op.getResults(), place);
    }
    for (Block* block : blocks)
      run(*block, dying[block]);
  }

private:
  /// The blocks that `value` is defined in or enters alive, and does not leave alive.
  static SmallVector<Block*> lastBlocks(Value value, Region& region) {
    Block* home = value.getParentBlock();
    SmallVector<Block*> pending;
    std::int64_t budget = 0;
    for (Operation* user : value.getUsers()) {
      pending.push_back(region.findAncestorBlockInRegion(*user->getBlock()));
      budget += edgesPerUse;
    }
    llvm::SmallSetVector<Block*, 8> reached;
    llvm::SmallSetVector<Block*, 8> liveOut;
    reached.insert(home);
    while (!pending.empty()) {
      Block* block = pending.pop_back_val();
      if (!reached.insert(block))
        continue;
      for (Block* predecessor : block->getPredecessors()) {
        budget -= liveOut.insert(predecessor) ? predecessor->getNumSuccessors() : 1;
        if (budget < 0)
          return {};
        pending.push_back(predecessor);
      }
    }
    for (Block* block : liveOut)
      reached.insert_range(block->getSuccessors());
    return llvm::filter_to_vector(reached, [&](Block* block) { return !liveOut.contains(block); });
  }

  static void release(OpBuilder& builder, Value tensor) {
    irf::ReleaseOp::create(builder, tensor.getLoc(), tensor);
  }

  /// Walks backwards, so the first use that it meets of a dying tensor is the last to run.
  void run(Block& block, ArrayRef<Value> dying) {
    DenseSet<Value> unused(dying.begin(), dying.end());
    OpBuilder builder(block.getParent()->getContext());
    for (Operation* op : llvm::to_vector(llvm::make_pointer_range(llvm::reverse(block)))) {
      llvm::SmallSetVector<Value, 4> ending;
      llvm::SmallDenseSet<Value> borrowed;
      op->walk([&](Operation* nested) {
        for (OpOperand& use : nested->getOpOperands()) {
          if (unused.erase(use.get()))
            ending.insert(use.get());
          if (ending.contains(use.get()) && (nested != op || !irf::consumes(use)))
            borrowed.insert(use.get());
        }
      });

      llvm::SmallDenseSet<Value> consumed;
      builder.setInsertionPoint(op);
      for (OpOperand& use : op->getOpOperands()) {
        Value tensor = use.get();
        if (irf::ownsBuffer(tensor) && irf::consumes(use) &&
            (!ending.contains(tensor) || borrowed.contains(tensor) ||
             !consumed.insert(tensor).second))
          use.set(irf::ShareOp::create(builder, op->getLoc(), tensor));
      }

      // Exactly one arm of a conditional runs, once, so it can take over what dies here.
      bool handsOver = isa<scf::IfOp, scf::IndexSwitchOp>(op) &&
                       llvm::none_of(op->getRegions(), [](Region& arm) { return arm.empty(); });
      for (Region& region : op->getRegions())
        if (!region.empty())
          run(region, handsOver ? ending.getArrayRef() : ArrayRef<Value>());

      builder.setInsertionPointAfter(op);
      for (Value tensor : ending)
        if (!handsOver && !consumed.contains(tensor))
          release(builder, tensor);
      for (Value result : op->getResults())
        if (unused.erase(result))
          release(builder, result);
    }
    builder.setInsertionPointToStart(&block);
    for (Value tensor : dying)
      if (unused.contains(tensor))
        release(builder, tensor);
  }
};

} // namespace

void assignLifetimes(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    LifetimeAssigner().run(function.getBody(), {});
}

} // namespace irfarm::compiler
