#include "compiler/deabstract/dominance.h"

#include <llvm/ADT/STLExtras.h>
#include <numeric>

namespace irfarm::compiler {
namespace {

/// A depth-first search from node 0.
struct Search {
  Search(std::size_t nodes, llvm::ArrayRef<Arc> arcs) : number(nodes, noIndex), parent{0}, node{0} {
    Groups outgoing(nodes, arcs.size(), [&](Index arc) { return arcs[arc].from; });
    std::vector<std::pair<Index, llvm::ArrayRef<Index>>> stack{{0, outgoing[0]}};
    number[0] = 0;
    while (!stack.empty()) {
      auto& [from, rest] = stack.back();
      if (rest.empty()) {
        finished.push_back(node[from]);
        stack.pop_back();
      } else if (Index to = arcs[rest.consume_front()].to; number[to] == noIndex) {
        number[to] = parent.size();
        parent.push_back(from);
        node.push_back(to);
        stack.emplace_back(number[to], outgoing[to]);
      }
    }
  }

  std::vector<Index> number;   ///< By node.
  std::vector<Index> parent;   ///< By number.
  std::vector<Index> node;     ///< By number.
  std::vector<Index> finished; ///< The nodes, as the search left them.
};

/// Lengauer and Tarjan's algorithm with path compression, on the numbers of `search`.
std::vector<Index> immediateDominators(const Search& search, llvm::ArrayRef<Arc> arcs) {
  auto count = static_cast<Index>(search.parent.size());
  Groups incoming(count, arcs.size(), [&](Index arc) { return search.number[arcs[arc].to]; });
  std::vector<Index> semi(count);
  std::iota(semi.begin(), semi.end(), 0);
  std::vector<Index> best = semi;
  std::vector<Index> ancestor(count, noIndex);
  std::vector<Index> path;
  auto lowestAbove = [&](Index start) {
    for (Index at = start; ancestor[at] != noIndex && ancestor[ancestor[at]] != noIndex;
         at = ancestor[at])
      path.push_back(at);
    for (Index at : llvm::reverse(path)) {
      if (semi[best[ancestor[at]]] < semi[best[at]])
        best[at] = best[ancestor[at]];
      ancestor[at] = ancestor[ancestor[at]];
    }
    path.clear();
    return best[start];
  };

  std::vector<Index> dominator(count);
  std::vector<Index> firstWaiting(count, noIndex);
  std::vector<Index> nextWaiting(count);
  for (Index at = count; --at > 0;) {
    for (Index arc : incoming[at])
      semi[at] = std::min(semi[at], semi[lowestAbove(search.number[arcs[arc].from])]);
    nextWaiting[at] = std::exchange(firstWaiting[semi[at]], at);
    Index parent = ancestor[at] = search.parent[at];
    for (Index waiting = std::exchange(firstWaiting[parent], noIndex); waiting != noIndex;
         waiting = nextWaiting[waiting]) {
      Index lowest = lowestAbove(waiting);
      dominator[waiting] = semi[lowest] < semi[waiting] ? lowest : parent;
    }
  }
  for (Index at = 1; at < count; ++at)
    if (dominator[at] != semi[at])
      dominator[at] = dominator[dominator[at]];
  return dominator;
}

} // namespace

DominatorTree::DominatorTree(std::size_t nodes, llvm::ArrayRef<Arc> arcs)
    : rank(nodes), node(nodes), parent(nodes), end(nodes) {
  Search search(nodes, arcs);
  std::vector<Index> dominator = immediateDominators(search, arcs);
  std::vector<Index> size(nodes, 1);
  for (std::size_t at = nodes; --at > 0;)
    size[dominator[at]] += size[at];
  // `end` grows as each child takes its range.
  std::vector<Index> rankOf(nodes);
  end[0] = 1;
  for (std::size_t at = 1; at < nodes; ++at) {
    Index above = rankOf[dominator[at]];
    Index own = rankOf[at] = end[above];
    end[above] += size[at];
    end[own] = own + 1;
    parent[own] = above;
  }
  for (Index at = 0; at < nodes; ++at) {
    rank[at] = rankOf[search.number[at]];
    node[rank[at]] = at;
  }
}

std::vector<Index> componentOrder(std::size_t nodes, llvm::ArrayRef<Arc> arcs) {
  // Kosaraju's algorithm.
  Search search(nodes, arcs);
  Groups incoming(nodes, arcs.size(), [&](Index arc) { return arcs[arc].to; });
  std::vector<Index> order(nodes, noIndex);
  std::vector<Index> pending;
  for (auto [place, first] : llvm::enumerate(llvm::reverse(search.finished)))
    for (pending = {first}; !pending.empty();) {
      Index node = pending.back();
      pending.pop_back();
      if (order[node] != noIndex)
        continue;
      order[node] = place;
      for (Index arc : incoming[node])
        pending.push_back(arcs[arc].from);
    }
  return order;
}

Frontiers::Frontiers(const DominatorTree& tree, llvm::ArrayRef<Arc> arcs)
    : tree(tree),
      bySource(tree.rank.size(), arcs.size(), [&](Index arc) { return tree.rank[arcs[arc].from]; }),
      minima(2 * arcs.size()), isFound(tree.rank.size()) {
  std::vector<Index> previous = tree.parent;
  for (Index arc : bySource.all()) {
    Index target = tree.rank[arcs[arc].to];
    minima[arcs.size() + targets.size()] =
        std::exchange(previous[target], tree.rank[arcs[arc].from]);
    targets.push_back(target);
  }
  for (std::size_t cell = arcs.size(); cell-- > 1;)
    minima[cell] = std::min(minima[2 * cell], minima[2 * cell + 1]);
  byParent = Groups(tree.rank.size(), arcs.size(),
                    [&](Index place) { return tree.parent[targets[place]]; });
}

void Frontiers::setKey(Index place, Index key) {
  for (std::size_t cell = targets.size() + place; cell > 0 && minima[cell] != key; cell /= 2) {
    minima[cell] = key;
    key = std::min(key, minima[cell ^ 1]);
  }
}

/// A reported arc is hidden until the search ends, since frontiers may overlap almost wholly.
void Frontiers::report(std::size_t cell, Index below) {
  while (minima[cell] < below) {
    std::size_t leaf = cell;
    while (leaf < targets.size())
      leaf = minima[2 * leaf] < below ? 2 * leaf : 2 * leaf + 1;
    auto place = static_cast<Index>(leaf - targets.size());
    hidden.emplace_back(place, minima[leaf]);
    setKey(place, noIndex);
    if (Index target = targets[place]; !isFound[target]) {
      isFound[target] = true;
      found.push_back(target);
    }
  }
}

void Frontiers::iterate(Index root, llvm::SmallVectorImpl<Index>& nodes,
                        llvm::function_ref<bool(Index)> matters) {
  for (; retired < byParent.before(root); ++retired)
    setKey(byParent.all()[retired], noIndex);
  auto search = [&](Index rank) {
    if (!matters(rank))
      return;
    std::size_t low = targets.size() + bySource.before(rank);
    std::size_t high = targets.size() + bySource.before(tree.end[rank]);
    for (; low < high; low /= 2, high /= 2) {
      if (low % 2 == 1)
        report(low++, rank);
      if (high % 2 == 1)
        report(--high, rank);
    }
  };
  llvm::for_each(nodes, search);
  for (std::size_t next = 0; next < found.size();)
    search(found[next++]);

  for (auto [place, key] : hidden)
    setKey(place, key);
  for (Index rank : found)
    isFound[rank] = false;
  nodes.assign(found);
  hidden.clear();
  found.clear();
}

} // namespace irfarm::compiler
