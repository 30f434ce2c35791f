#pragma once

// Dominators and iterated dominance frontiers of a graph of numbered nodes. LLVM's work on blocks
// alone, and its frontier search visits a whole subtree for each variable.

#include <cstdint>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <vector>

namespace irfarm::compiler {

using Index = std::uint32_t;
inline constexpr Index noIndex = UINT32_MAX;

/// The numbers from 0 to `count`, grouped by a key below `keys`, and ascending in each group.
class Groups {
public:
  Groups() = default;

  template <typename KeyOf>
  Groups(std::size_t keys, std::size_t count, KeyOf keyOf) : starts(keys + 1), items(count) {
    for (Index item = 0; item < count; ++item)
      ++starts[keyOf(item)];
    for (std::size_t key = 0; key < keys; ++key)
      starts[key + 1] += starts[key];
    for (auto item = static_cast<Index>(count); item-- > 0;)
      items[--starts[keyOf(item)]] = item;
  }

  llvm::ArrayRef<Index> operator[](Index key) const {
    return all().slice(starts[key], starts[key + 1] - starts[key]);
  }
  llvm::ArrayRef<Index> all() const { return items; }

  /// How many numbers have a lower key.
  Index before(Index key) const { return starts[key]; }

private:
  std::vector<Index> starts;
  std::vector<Index> items;
};

struct Arc {
  Index from;
  Index to;
};

/// A node's rank is its place in a preorder of the tree, so it dominates a range of ranks.
struct DominatorTree {
  /// Every node must be reachable from node 0.
  DominatorTree(std::size_t nodes, llvm::ArrayRef<Arc> arcs);

  bool dominates(Index above, Index below) const { return above <= below && below < end[above]; }

  std::vector<Index> rank;   ///< By node. All else is by rank, and holds ranks.
  std::vector<Index> node;   ///< The inverse of `rank`.
  std::vector<Index> parent; ///< The immediate dominator.
  std::vector<Index> end;    ///< Past the last that it dominates.
};

/// By node, the place of its strongly connected component. No arc leads to a lower one.
std::vector<Index> componentOrder(std::size_t nodes, llvm::ArrayRef<Arc> arcs);

/// Finds iterated frontiers at a logarithmic cost for each arc that it reports. Works on ranks.
///
/// An arc puts its target in the frontier of x if x dominates its source but does not strictly
/// dominate its target. With the arcs sorted by source, the first holds for a range of them. Each
/// arc's key is the source of the previous arc to its target, or else the target's parent. The arcs
/// of the range with a key below x then name each node of the frontier once, and a tree of minima
/// finds them.
class Frontiers {
public:
  Frontiers(const DominatorTree& tree, llvm::ArrayRef<Arc> arcs);

  /// Replaces `nodes` by the part of their iterated frontier that `root` strictly dominates. `root`
  /// must dominate them all, and must not decrease from one call to the next.
  /// The search goes on only from those that `matters`.
  void iterate(Index root, llvm::SmallVectorImpl<Index>& nodes,
               llvm::function_ref<bool(Index)> matters);

private:
  void setKey(Index place, Index key);
  void report(std::size_t cell, Index below);

  const DominatorTree& tree;
  Groups bySource;
  Groups byParent;            ///< Places in `bySource`, by the parent of their target.
  std::vector<Index> targets; ///< By place.
  std::vector<Index> minima;  ///< A binary heap's layout, with the keys as its second half.
  Index retired = 0;          ///< Of `byParent`: these lead above every later root.
  std::vector<bool> isFound;
  llvm::SmallVector<Index> found;
  llvm::SmallVector<std::pair<Index, Index>> hidden; ///< Places reported, and their keys.
};

} // namespace irfarm::compiler
