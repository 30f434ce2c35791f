#pragma once

#include "harness/base/stats/estimate.h"

#include <cstdint>

namespace irfarm::stats {

/// A measured level of node `to`, minus that of node `from`.
struct Difference {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  double value = 0;
  double error = 1; ///< Positive and finite.
};

/// The levels that best fit some differences, by weighted least squares. It is quickest when each
/// node is measured against few earlier ones, as nights and their anchors are.
class Chain {
public:
  /// The differences must connect all `nodes`.
  Chain(std::size_t nodes, std::span<const Difference> differences);

  /// Node 0 has the level 0.
  double level(std::size_t node) const { return levels[node]; }
  /// The level of `to` minus that of `from`, with the error that all paths between them leave.
  Estimate between(std::size_t from, std::size_t to) const;

private:
  struct Edge {
    std::uint32_t node;
    double weight;
  };
  struct Row {
    std::vector<Edge> earlier; ///< Sorted by node, once all later nodes are eliminated.
    double weight = 0;         ///< Their sum.
  };

  static void addEdges(Row& row, std::span<const Edge> edges, double factor);
  /// Passes each node's load on to earlier ones, as eliminating it does.
  void spread(std::vector<double>& loads) const;

  std::vector<Row> rows;
  std::vector<double> levels;
};

} // namespace irfarm::stats
