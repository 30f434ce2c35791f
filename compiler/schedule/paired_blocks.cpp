#include "compiler/schedule/paired_blocks.h"

#include <random>

namespace irfarm::compiler {

using namespace mlir;

/// With an edge from each exit to the entry, paired blocks lie on the same cycles. Each edge
/// outside a spanning tree closes one cycle, and gets a random number. A block's label is the XOR
/// of those of its cycles, so two that are not paired have equal labels once in 2^64 times.
void PairedBlocks::label(Region& region) {
  struct Node {
    Block* block;
    std::size_t parent;
    std::uint64_t atStart = 0; ///< Of the edges that end there.
    std::uint64_t below = 0;   ///< Of those that leave it, or touch what it leads to in the tree.
  };
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a compiler must give the same answer each time.
  std::mt19937_64 random;
  std::vector<Node> nodes{{&region.front(), 0}};
  DenseMap<Block*, std::size_t> places{{&region.front(), 0}};
  const auto closeCycle = [&](std::size_t from, std::size_t to) {
    const std::uint64_t number = random();
    nodes[from].below ^= number;
    nodes[to].atStart ^= number;
  };
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    Block* block = nodes[at].block;
    if (block->getNumSuccessors() == 0)
      closeCycle(at, 0);
    for (Block* successor : block->getSuccessors())
      if (const auto [place, isNew] = places.try_emplace(successor, nodes.size()); isNew)
        nodes.push_back({successor, at});
      else
        closeCycle(at, place->second);
  }
  for (const Node& node : llvm::reverse(nodes)) {
    labels[node.block] = node.below;
    nodes[node.parent].below ^= node.below ^ node.atStart;
  }
}

bool PairedBlocks::arePaired(Block* first, Block* second) {
  if (!labels.contains(first))
    label(*first->getParent());
  // A block on no cycle never leads to an exit.
  return labels.lookup(first) != 0 && labels.lookup(first) == labels.lookup(second);
}

} // namespace irfarm::compiler
