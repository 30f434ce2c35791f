#include "compiler/schedule/core/frugal_order.h"

#include <utility>

namespace irfarm::compiler::schedule {

void FrugalOrder::run(const Problem& problem, Order& order) {
  order.clear();
  isSeen.assign(problem.size(), 0);
  for (NodeId root = 0; root < problem.size(); ++root) {
    if (!problem.nodes[root].isAnchor)
      continue;
    isSeen[root] = 1;
    stack.emplace_back(root, 0);
    while (!stack.empty()) {
      auto& [node, next] = stack.back();
      std::span<const NodeId> needed = problem.predecessors[node];
      if (next == needed.size()) {
        order.push_back(node);
        stack.pop_back();
      } else if (NodeId earlier = needed[next++]; !std::exchange(isSeen[earlier], 1)) {
        stack.emplace_back(earlier, 0);
      }
    }
  }
}

} // namespace irfarm::compiler::schedule
