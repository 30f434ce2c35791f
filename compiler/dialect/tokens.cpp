#include "compiler/dialect/async.h"

namespace irfarm::irf {
namespace {

using namespace mlir;

class TokenFlow {
public:
  explicit TokenFlow(Value token) : token(token) {}

  LogicalResult verify() {
    Region* home = token.getParentRegion();
    for (OpOperand& use : token.getUses()) {
      Operation* op = use.getOwner();
      if (!takesTokens(op))
        return refuse(op) << "is used by '" << op->getName()
                          << "', which neither finishes it nor passes it on";
      // The edges of a branch are alternatives, and `follow` counts along each.
      for (bool isDirect = op->getNumSuccessors() == 0;; isDirect = false) {
        auto [taker, isNew] = takers.try_emplace(op->getBlock(), op);
        if (!isNew && (isDirect || taker->second != op))
          return finishedTwice(op->isBeforeInBlock(taker->second) ? taker->second : op);
        if (!isNew || op->getParentRegion() == home)
          break;
        op = op->getParentOp();
        if (!isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(op))
          return refuse(use.getOwner()) << "comes from outside this '" << op->getName()
                                        << "', so it could be finished many times";
      }
    }
    if (failed(follow(token.getParentBlock())))
      return failure();
    for (auto [block, op] : takers)
      if (!reached.contains(block))
        return finishedTwice(op);
    return success();
  }

  static bool takesTokens(Operation* op) {
    return isa<DoneOp, cf::BranchOp, cf::CondBranchOp, cf::SwitchOp, func::CallOp, func::ReturnOp,
               scf::ConditionOp, scf::ForOp, scf::WhileOp, scf::YieldOp>(op);
  }

private:
  InFlightDiagnostic refuse(Operation* op) const {
    InFlightDiagnostic error = emitError(op->getLoc()) << "a token ";
    error.attachNote(token.getLoc()) << "the token is defined here";
    return error;
  }

  LogicalResult finishedTwice(Operation* op) const { return refuse(op) << "is finished twice"; }

  LogicalResult neverFinished(Operation* op) const {
    return refuse(op) << "is not finished on a path through here";
  }

  /// Visits the blocks of one region that the token is in flight in, from `first` on.
  LogicalResult follow(Block* first) {
    llvm::SmallMapVector<Block*, unsigned, 4> arrivals;
    arrivals[first] = 0;
    for (std::size_t next = 0; next < arrivals.size(); ++next) {
      Block* block = (arrivals.begin() + next)->first;
      reached.insert(block);
      Operation* taker = takers.lookup(block);
      if (taker && taker->getNumSuccessors() == 0) {
        if (failed(followInto(taker)))
          return failure();
        continue;
      }
      Operation* last = &block->back();
      if (last->getNumSuccessors() == 0)
        return neverFinished(last);
      for (auto [edge, successor] : llvm::enumerate(last->getSuccessors())) {
        auto passed = taker ? llvm::count(cast<BranchOpInterface>(last)
                                              .getSuccessorOperands(edge)
                                              .getForwardedOperands(),
                                          token)
                            : 0;
        if (passed > 1)
          return finishedTwice(last);
        if (passed == 0 && successor == first)
          return neverFinished(last);
        if (passed == 0)
          ++arrivals[successor];
      }
    }
    for (auto [block, count] : llvm::drop_begin(arrivals))
      if (!llvm::hasNItems(block->getPredecessors(), count))
        return refuse(&block->front()) << "is finished on only some of the paths to here";
    return success();
  }

  LogicalResult followInto(Operation* taker) {
    if (!takesTokens(taker))
      for (Region& arm : taker->getRegions())
        if (failed(arm.empty() ? neverFinished(taker) : follow(&arm.front())))
          return failure();
    return success();
  }

  Value token;
  llvm::MapVector<Block*, Operation*>
      takers; ///< The op of each block that uses it, or holds a use.
  DenseSet<Block*> reached;
};

} // namespace

LogicalResult verifyFinishedOnce(Value token) {
  if (token.use_empty())
    return emitError(token.getLoc(), "a token is never finished");
  Operation* user = *token.user_begin();
  bool isPlain = token.hasOneUse() && user->getBlock() == token.getParentBlock() &&
                 user->getNumSuccessors() < 2 && TokenFlow::takesTokens(user);
  return isPlain ? success() : TokenFlow(token).verify();
}

} // namespace irfarm::irf
