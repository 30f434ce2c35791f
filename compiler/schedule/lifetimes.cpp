#include "compiler/schedule/schedule.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// Exact liveness costs values times blocks. A tensor may live across this many edges for each use,
/// and draws on the module's allowance beyond that. One that neither pays for is kept until its
/// definition runs again or its function returns.
constexpr std::int64_t edgesPerUse = 128;
constexpr std::int64_t leastAllowance = 1 << 20;
constexpr std::int64_t allowancePerBlock = 16;
/// What a tensor that draws on the allowance pays for each block that it dies in.
constexpr std::int64_t edgesPerRelease = 16;

/// Each arm releases what it takes over, so arms and tensors may not both be more than this.
constexpr std::size_t mostHandedOver = 16;

/// A block right after the branch's own, which passes `operands` on to `target`.
Block* addDetour(Operation* branch, Block* target, ValueRange operands) {
  OpBuilder builder(branch->getContext());
  Block* middle =
      builder.createBlock(branch->getParentRegion(), std::next(branch->getBlock()->getIterator()));
  cf::BranchOp::create(builder, branch->getLoc(), target, operands);
  return middle;
}

/// Finding or erasing the operands of one case takes time for all the others.
void splitSwitch(cf::SwitchOp branch) {
  ArrayRef<std::int32_t> counts = branch.getCaseOperandSegments();
  OperandRange rest = branch->getOperands();
  SmallVector<Block*> cases(branch.getCaseDestinations());
  for (std::size_t edge = cases.size(); edge-- > 0;) {
    cases[edge] = addDetour(branch, cases[edge], rest.take_back(counts[edge]));
    rest = rest.drop_back(counts[edge]);
  }
  Block* otherwise = addDetour(branch, branch.getDefaultDestination(), branch.getDefaultOperands());
  OpBuilder builder(branch);
  cf::SwitchOp::create(builder, branch.getLoc(), branch.getFlag(), otherwise, ValueRange(),
                       branch.getCaseValuesAttr(), cases, SmallVector<ValueRange>(cases.size()));
  branch.erase();
}

/// Gives each edge of a multi-way branch a block, where tensors can die on that edge alone.
void splitEdges(Region& region) {
  for (Block* block : irf::blocksInOrder(region)) {
    auto branch = dyn_cast<BranchOpInterface>(block->getTerminator());
    if (!branch || isa<cf::BranchOp>(branch))
      continue;
    if (auto choice = dyn_cast<cf::SwitchOp>(*branch)) {
      splitSwitch(choice);
      continue;
    }
    for (unsigned edge = branch->getNumSuccessors(); edge-- > 0;) {
      SuccessorOperands operands = branch.getSuccessorOperands(edge);
      Block* middle =
          addDetour(branch, branch->getSuccessor(edge), operands.getForwardedOperands());
      operands.erase(0, operands.size());
      branch->setSuccessor(middle, edge);
    }
  }
}

/// The tensors from outside that each op with regions uses inside them.
class Captures {
public:
  /// Asking about an outermost op finds those of all in it, and forgets the last one's.
  ArrayRef<Value> of(Operation* op) {
    if (op->getNumRegions() == 0)
      return {};
    if (auto found = lists.find(op); found != lists.end())
      return found->second;
    lists.clear();
    return collect(op);
  }

private:
  ArrayRef<Value> collect(Operation* op) {
    llvm::SmallSetVector<Value, 8> tensors;
    for (Region& region : op->getRegions()) {
      auto add = [&](Value value) {
        if (irf::ownsBuffer(value) && value.getParentRegion() != &region)
          tensors.insert(value);
      };
      for (Operation& inner : region.getOps()) {
        llvm::for_each(inner.getOperands(), add);
        if (inner.getNumRegions() > 0)
          llvm::for_each(collect(&inner), add);
      }
    }
    SmallVector<Value, 3>& list = lists[op];
    list.assign(tensors.begin(), tensors.end());
    return list;
  }

  DenseMap<Operation*, SmallVector<Value, 3>> lists;
};

/// A block must consume or release each tensor that dies in it, and only borrows all others.
class LifetimeAssigner {
public:
  LifetimeAssigner(MLIRContext* context, std::int64_t& allowance)
      : allowance(allowance), builder(context),
        releaseName(irf::ReleaseOp::getOperationName(), context) {}

  /// `handed` are tensors from outside that die in this region.
  void run(Region& region, ArrayRef<Value> handed) {
    if (region.hasOneBlock())
      return run(region.front(), handed, true);
    splitEdges(region);
    DenseMap<Block*, SmallVector<Value>> dying;
    SmallVector<Block*> blocks = irf::blocksInOrder(region);
    allowance += allowancePerBlock * std::ssize(blocks);
    for (Block* block : blocks) {
      auto place = [&](Value value) {
        if (irf::ownsBuffer(value))
          for (Block* last : lastBlocks(value, region))
            dying[last].push_back(value);
      };
      llvm::for_each(block->getArguments(), place);
      for (Operation& op : *block)
        llvm::for_each(op.getResults(), place);
    }
    for (Block* block : blocks)
      run(*block, dying[block], false);
  }

private:
  /// The blocks that `value` is defined in or enters alive, and does not leave alive.
  SmallVector<Block*> lastBlocks(Value value, Region& region) {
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
        if (budget + allowance < 0) {
          allowance = 0;
          return {};
        }
        pending.push_back(predecessor);
      }
    }
    for (Block* block : liveOut)
      reached.insert_range(block->getSuccessors());
    SmallVector<Block*> last =
        llvm::filter_to_vector(reached, [&](Block* block) { return !liveOut.contains(block); });
    if (budget < 0) {
      allowance += budget;
      if (allowance < edgesPerRelease * std::ssize(last))
        return {};
      allowance -= edgesPerRelease * std::ssize(last);
    }
    return last;
  }

  /// Goes right after `op`, or first in `block` without one.
  void release(Value tensor, Block& block, Operation* op) {
    block.getOperations().insert(
        op ? std::next(op->getIterator()) : block.begin(),
        Operation::create(tensor.getLoc(), releaseName, {}, tensor, noAttributes, nullptr, {}, 0));
  }

  /// Walks backwards, so the first use that it meets of a dying tensor is the last to run. With
  /// `isAlone`, the block's own tensors die in it too.
  void run(Block& block, ArrayRef<Value> dying, bool isAlone) {
    llvm::SmallDenseSet<Value, 8> unused(dying.begin(), dying.end());
    llvm::SmallDenseSet<Value, 8> used; // Only the block's own, and only those with several uses.
    auto isLastUse = [&](Value tensor) {
      if (isAlone && tensor.getParentBlock() == &block)
        return tensor.hasOneUse() || used.insert(tensor).second;
      return unused.erase(tensor);
    };
    auto define = [&](Value value, Operation* op) {
      if (!irf::ownsBuffer(value))
        return;
      if (isAlone ? value.use_empty() : unused.erase(value))
        release(value, block, op);
      else if (isAlone && !value.hasOneUse())
        used.erase(value);
    };
    for (Operation* op = block.empty() ? nullptr : &block.back(); op;) {
      Operation* previous = op->getPrevNode();
      for (Value result : llvm::reverse(op->getResults()))
        define(result, op);
      visit(op, isLastUse);
      op = previous;
    }
    for (Value argument : llvm::reverse(block.getArguments()))
      define(argument, nullptr);
    for (Value tensor : llvm::reverse(dying))
      if (unused.contains(tensor))
        release(tensor, block, nullptr);
  }

  void visit(Operation* op, function_ref<bool(Value)> isLastUse) {
    // Each tensor that dies here, and whether the op must only borrow it.
    llvm::SmallMapVector<Value, bool, 4> ending;
    auto note = [&](Value tensor, bool borrows) {
      if (isLastUse(tensor))
        ending.try_emplace(tensor, borrows);
      else if (auto* found = ending.find(tensor); found != ending.end())
        found->second |= borrows;
    };
    for (Value tensor : captures.of(op))
      note(tensor, true);
    SmallVector<OpOperand*> taken;
    for (OpOperand& use : op->getOpOperands()) {
      if (!irf::ownsBuffer(use.get()))
        continue;
      bool consumes = irf::consumes(use);
      note(use.get(), !consumes);
      if (consumes)
        taken.push_back(&use);
    }

    // One use takes over a tensor that dies here and is not borrowed. Others get a new owner.
    llvm::SmallDenseSet<Value> consumed;
    for (OpOperand* use : taken) {
      auto* found = ending.find(use->get());
      if (found == ending.end() || found->second || !consumed.insert(use->get()).second) {
        builder.setInsertionPoint(op);
        use->set(irf::ShareOp::create(builder, op->getLoc(), use->get()));
      }
    }

    // Exactly one arm of a conditional runs, once, so it can take over what dies here.
    bool handsOver = isa<scf::IfOp, scf::IndexSwitchOp>(op) &&
                     std::min<std::size_t>(op->getNumRegions(), ending.size()) <= mostHandedOver &&
                     llvm::none_of(op->getRegions(), [](Region& arm) { return arm.empty(); });
    SmallVector<Value> handed;
    if (handsOver)
      llvm::append_range(handed, llvm::make_first_range(ending));
    for (Region& region : op->getRegions())
      if (!region.empty())
        run(region, handed);
    for (auto [tensor, isBorrowed] : llvm::reverse(ending))
      if (isBorrowed && !handsOver)
        release(tensor, *op->getBlock(), op);
  }

  std::int64_t& allowance; ///< In edges.
  Captures captures;
  OpBuilder builder;
  OperationName releaseName;
  DictionaryAttr noAttributes = builder.getDictionaryAttr({});
};

} // namespace

void assignLifetimes(ModuleOp module) {
  std::int64_t allowance = leastAllowance;
  for (auto function : module.getOps<func::FuncOp>())
    if (!function.isExternal())
      LifetimeAssigner(module.getContext(), allowance).run(function.getBody(), {});
}

} // namespace irfarm::compiler
