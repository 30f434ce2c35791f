#include "compiler/schedule/core/problem.h"

#include <numeric>

namespace irfarm::compiler::schedule {

void Lists::invert(const Lists& other) {
  NodeId count = other.bounds.size() - 1;
  bounds.assign(count + 1, 0);
  for (std::uint32_t item : other.items)
    ++bounds[item];
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  items.resize(other.items.size());
  for (NodeId node = count; node-- > 0;)
    for (std::uint32_t item : other[node])
      items[--bounds[item]] = node;
}

Problem::Problem() {
  limits.fill(1);
  for (unsigned resource = 0; resource < resourceCount; ++resource) {
    Slots one = Slots::one(resource);
    demands.push_back({.out = one, .peak = one});
    demands.push_back({.in = one, .peak = one});
  }
}

void Problem::clear() {
  nodes.clear();
  predecessors.clear();
  reads.clear();
  buffers.clear();
  arguments = 0;
  demands.resize(std::size_t{2} * resourceCount);
  entry = {};
}

bool View::opensPair(NodeId node) const {
  const Node& opener = problem.nodes[node];
  if (opener.role != (isForward ? Role::Start : Role::Done) || opener.partner == none)
    return false;
  return problem.nodes[opener.partner].role != Role::Work && before(opener.partner).size() == 1;
}

bool View::isRisky(NodeId node) const {
  std::uint32_t demand = problem.nodes[node].demand;
  return demand != none && !opensPair(node) && change(problem.demands[demand]).any();
}

} // namespace irfarm::compiler::schedule
