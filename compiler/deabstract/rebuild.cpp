#include "compiler/deabstract/rebuild.h"

namespace irfarm::compiler {

using namespace mlir;

// Upstream's interface changes one successor at a time, which is quadratic in a switch's cases.
void setBranchOperands(Operation* branch, ValueRange operands) {
  branch->setOperands(operands);
  SmallVector<std::int32_t> counts;
  for (Block* successor : branch->getSuccessors())
    counts.push_back(static_cast<std::int32_t>(successor->getNumArguments()));
  if (auto conditional = dyn_cast<cf::CondBranchOp>(branch))
    conditional.getProperties().operandSegmentSizes = {1, counts[0], counts[1]};
  if (auto multiway = dyn_cast<cf::SwitchOp>(branch)) {
    auto inCases = static_cast<std::int32_t>(operands.size()) - 1 - counts[0];
    multiway.getProperties().operandSegmentSizes = {1, counts[0], inCases};
    multiway.setCaseOperandSegments(ArrayRef(counts).drop_front());
  }
}

Operation* withResults(Operation* op, TypeRange types) {
  Operation* copy = Operation::create(op->getLoc(), op->getName(), types, op->getOperands(),
                                      op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
                                      BlockRange(), op->getNumRegions());
  for (auto [to, from] : llvm::zip(copy->getRegions(), op->getRegions()))
    to.takeBody(from);
  return OpBuilder(op).insert(copy);
}

SmallVector<Block*> keepReachableBlocks(Region& region) {
  SmallVector<Block*> blocks = irf::blocksInOrder(region);
  if (blocks.size() == region.getBlocks().size())
    return blocks;
  DenseSet<Block*> reachable(blocks.begin(), blocks.end());
  for (Block& block : llvm::make_early_inc_range(region))
    if (!reachable.contains(&block)) {
      block.dropAllDefinedValueUses();
      block.erase();
    }
  return blocks;
}

} // namespace irfarm::compiler
