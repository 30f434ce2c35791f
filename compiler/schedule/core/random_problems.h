#pragma once

// Small seeded problems and their true optimum, for the test and the benchmark of quality.

#include "compiler/schedule/core/problem.h"

#include <optional>

namespace irfarm::compiler::schedule {

/// Up to `mostNodes` nodes of compute, pairs and loops on two resources, and a terminator. With
/// `carriesTokens`, loops also take and leave transfers in flight. The written order may exceed the
/// limits, and so may every order.
Problem randomProblem(std::uint64_t seed, NodeId mostNodes, bool carriesTokens);

/// The makespan of an order, or none if it breaks an edge or a limit. It has its own arithmetic.
std::optional<Cycles> replay(const Problem& problem, const Order& order);

/// The least makespan over all valid orders.
std::optional<Cycles> exhaustiveOptimum(const Problem& problem);

struct Quality {
  unsigned solvable = 0;
  unsigned optimal = 0;
  unsigned wrong = 0; ///< Invalid, misjudged, or not found though there is one.
  unsigned worseThanInput = 0;
  double meanGap = 0; ///< As parts of the optimum.
  double worstGap = 0;
};

/// Compares the solver with the optimum on `count` problems of up to 12 nodes.
Quality measureQuality(unsigned count, bool carriesTokens);

} // namespace irfarm::compiler::schedule
