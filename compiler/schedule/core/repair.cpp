#include "compiler/schedule/core/repair.h"

#include <random>
#include <set>
#include <unordered_set>

namespace irfarm::compiler::schedule {
namespace {

class Search {
public:
  Search(const Problem& problem, std::int64_t& allowance, Order& order)
      : problem(problem), view{problem, true}, allowance(allowance), order(order),
        room(problem.limits - problem.entry) {
    std::mt19937_64 random; // NOLINT(bugprone-random-generator-seed): output must be repeatable.
    for (NodeId node = 0; node < problem.size(); ++node) {
      marks.push_back(random());
      missing.push_back(problem.predecessors[node].size());
      if (missing.back() == 0)
        ready(node).insert(node);
    }
  }

  bool run() {
    order.clear();
    NodeId firstUntried = 0;
    while (order.size() < problem.size() && allowance > 0) {
      // A safe node never hurts, so it has no alternatives.
      NodeId node = firstUntried == 0 ? firstFit(safe, 0) : none;
      if (node == none && !deadEnds.contains(placed))
        node = firstFit(risky, firstUntried);
      if (node != none) {
        place(node);
        firstUntried = 0;
        continue;
      }
      deadEnds.insert(placed);
      do {
        if (order.empty())
          return false;
        node = takeBack();
      } while (!view.isRisky(node));
      firstUntried = node + 1;
    }
    return order.size() == problem.size();
  }

private:
  std::set<NodeId>& ready(NodeId node) { return view.isRisky(node) ? risky : safe; }

  Demand demandOf(NodeId node) const {
    std::uint32_t demand = problem.nodes[node].demand;
    return demand == none ? Demand() : problem.demands[demand];
  }

  NodeId firstFit(const std::set<NodeId>& nodes, NodeId from) {
    for (auto node = nodes.lower_bound(from); node != nodes.end(); ++node) {
      --allowance;
      if (view.need(demandOf(*node)).within(room))
        return *node;
    }
    return none;
  }

  void place(NodeId node) {
    order.push_back(node);
    ready(node).erase(node);
    placed ^= marks[node];
    room = room - view.change(demandOf(node));
    allowance -= std::ssize(problem.successors[node]);
    for (NodeId later : problem.successors[node])
      if (--missing[later] == 0)
        ready(later).insert(later);
  }

  NodeId takeBack() {
    NodeId node = order.back();
    order.pop_back();
    for (NodeId later : problem.successors[node])
      if (missing[later]++ == 0)
        ready(later).erase(later);
    room = room + view.change(demandOf(node));
    placed ^= marks[node];
    ready(node).insert(node);
    return node;
  }

  const Problem& problem;
  View view;
  std::int64_t& allowance;
  Order& order;
  Slots room;
  std::vector<std::uint32_t> missing;
  std::set<NodeId> safe;
  std::set<NodeId> risky;
  std::vector<std::uint64_t> marks;
  std::uint64_t placed = 0; ///< The marks of the placed nodes, which name a state.
  std::unordered_set<std::uint64_t> deadEnds;
};

} // namespace

bool searchValidOrder(const Problem& problem, std::int64_t& allowance, Order& order) {
  return Search(problem, allowance, order).run();
}

} // namespace irfarm::compiler::schedule
