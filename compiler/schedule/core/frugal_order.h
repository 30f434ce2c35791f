#pragma once

#include "compiler/schedule/core/problem.h"

namespace irfarm::compiler::schedule {

/// Keeps the anchors in their order, and delays every other node until one of them needs it.
class FrugalOrder {
public:
  void run(const Problem& problem, Order& order);

private:
  std::vector<std::uint8_t> isSeen;
  std::vector<std::pair<NodeId, std::uint32_t>> stack; ///< With the next predecessor to visit.
};

} // namespace irfarm::compiler::schedule
