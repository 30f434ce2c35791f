#include "compiler/schedule/schedule.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

constexpr std::int64_t nominalExtent = 64;
/// Larger tensors count as this, so that sums do not overflow.
constexpr std::uint64_t largestTensor = std::uint64_t{1} << 38;

std::int64_t estimateBytes(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type)
    return 0;
  std::uint64_t bytes = irf::elementBytes(type);
  for (std::int64_t extent : type.getShape())
    bytes = llvm::SaturatingMultiply<std::uint64_t>(
        bytes, ShapedType::isDynamic(extent) ? nominalExtent : extent);
  return static_cast<std::int64_t>(std::min(bytes, largestTensor));
}

/// The ops of one block, numbered in their present order.
class BlockGraph {
public:
  explicit BlockGraph(Block& block) {
    for (Operation& op : block) {
      numbers[&op] = nodes.size();
      Node& node = nodes.emplace_back(Node{&op, {}});
      op.walk([&](Operation* nested) {
        for (Value operand : nested->getOperands())
          if (operand.getParentBlock() == &block)
            node.uses.push_back(operand);
      });
    }
  }

  std::int64_t reorder() {
    auto present = llvm::to_vector(llvm::seq<unsigned>(nodes.size()));
    SmallVector<unsigned> lazy = onDemand();
    std::int64_t presentPeak = peakBytes(present);
    std::int64_t lazyPeak = peakBytes(lazy);
    if (lazyPeak >= presentPeak)
      return presentPeak;
    Operation* terminator = nodes.back().op;
    for (unsigned number : lazy)
      if (nodes[number].op != terminator)
        nodes[number].op->moveBefore(terminator);
    return lazyPeak;
  }

private:
  struct Node {
    Operation* op;
    SmallVector<Value, 4> uses; ///< Values of this block, in the op or its regions.
  };

  /// Depth first from the ops that must keep their order.
  SmallVector<unsigned> onDemand() const {
    SmallVector<unsigned> order;
    llvm::BitVector seen(nodes.size());
    SmallVector<std::pair<unsigned, unsigned>> stack;
    for (auto [root, node] : llvm::enumerate(nodes)) {
      Operation* op = node.op;
      auto isLocal = [&](Operation* user) { return user->getBlock() == op->getBlock(); };
      if (op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
          llvm::any_of(op->getUsers(), isLocal))
        continue;
      seen.set(root);
      stack.emplace_back(root, 0);
      while (!stack.empty()) {
        auto& [number, next] = stack.back();
        if (next == nodes[number].uses.size()) {
          order.push_back(stack.pop_back_val().first);
        } else if (Operation* producer = nodes[number].uses[next++].getDefiningOp()) {
          unsigned needed = numbers.at(producer);
          if (!seen[needed]) {
            seen.set(needed);
            stack.emplace_back(needed, 0);
          }
        }
      }
    }
    return order;
  }

  /// Going backwards, a tensor is born at its last use. A result reuses an operand that it consumes
  /// there, so only the memory between ops counts.
  std::int64_t peakBytes(ArrayRef<unsigned> order) const {
    DenseSet<Value> live;
    std::int64_t bytes = 0;
    std::int64_t peak = 0;
    for (unsigned number : llvm::reverse(order)) {
      for (Value result : nodes[number].op->getResults())
        if (live.erase(result))
          bytes -= estimateBytes(result);
      for (Value use : nodes[number].uses)
        if (irf::isTensor(use) && live.insert(use).second)
          bytes += estimateBytes(use);
      peak = std::max(peak, bytes);
    }
    return peak;
  }

  std::vector<Node> nodes;
  DenseMap<Operation*, unsigned> numbers;
};

} // namespace

std::int64_t orderForMemory(ModuleOp module) {
  std::int64_t peak = 0;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](Block* block) { peak = std::max(peak, BlockGraph(*block).reorder()); });
  return peak;
}

} // namespace irfarm::compiler
