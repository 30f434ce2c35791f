#include "harness/base/stats/chain.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace irfarm::stats {

// The normal equations are a graph's Laplacian. Eliminating a node joins its neighbours pairwise,
// which needs no subtraction, and so stays accurate however far the weights differ.
Chain::Chain(std::size_t nodes, std::span<const Difference> differences)
    : rows(nodes), levels(nodes) {
  std::vector<double> loads(nodes);
  for (const auto& [from, to, value, error] : differences) {
    const double weight = 1 / (error * error);
    addEdges(rows[std::max(from, to)], std::array{Edge{std::min(from, to), weight}}, 1);
    loads[to] += weight * value;
    loads[from] -= weight * value;
  }
  for (std::size_t node = nodes; node-- > 1;) {
    Row& row = rows[node];
    for (const Edge& edge : row.earlier)
      row.weight += edge.weight;
    for (std::size_t index = 1; index < row.earlier.size(); ++index)
      addEdges(rows[row.earlier[index].node], std::span(row.earlier).first(index),
               row.earlier[index].weight / row.weight);
  }
  spread(loads);
  for (std::size_t node = 1; node < nodes; ++node) {
    for (const Edge& edge : rows[node].earlier)
      loads[node] += edge.weight * levels[edge.node];
    levels[node] = loads[node] / rows[node].weight;
  }
}

void Chain::addEdges(Row& row, std::span<const Edge> edges, double factor) {
  auto place = row.earlier.begin();
  for (const Edge& edge : edges) {
    while (place != row.earlier.end() && place->node < edge.node)
      ++place;
    if (place == row.earlier.end() || place->node != edge.node)
      place = row.earlier.insert(place, {edge.node, 0});
    place->weight += factor * edge.weight;
  }
}

void Chain::spread(std::vector<double>& loads) const {
  for (std::size_t node = rows.size(); node-- > 1;)
    if (const double share = loads[node] / rows[node].weight; share != 0)
      for (const Edge& edge : rows[node].earlier)
        loads[edge.node] += share * edge.weight;
}

Estimate Chain::between(std::size_t from, std::size_t to) const {
  std::vector<double> loads(rows.size());
  ++loads[to];
  --loads[from];
  spread(loads);
  double variance = 0;
  for (std::size_t node = 1; node < rows.size(); ++node)
    variance += loads[node] * loads[node] / rows[node].weight;
  return known(levels[to] - levels[from], std::sqrt(variance));
}

} // namespace irfarm::stats
