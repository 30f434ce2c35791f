#pragma once

#include "compiler/schedule/core/problem.h"

namespace irfarm::compiler::schedule {

/// Runs orders on the model. It keeps its arrays between calls, so that small blocks cost little.
class Simulator {
public:
  Cycles makespan(const Problem& problem, const Order& order);

  /// When a node ended in the latest call of `makespan`.
  Cycles endOf(NodeId node) const { return ends[node]; }

  Bytes peakBytes(const Problem& problem, const Order& order);

  /// No order has a smaller makespan.
  Cycles lowerBound(const Problem& problem);

private:
  /// Transfers that split one resource's bandwidth. Each has had `progress` since the first began.
  struct Channel {
    void begin(NodeId done, Cycles latency);
    /// Runs until `time`, or until the transfer of `awaited` ends. Records arrivals in `ends`.
    void advance(Cycles time, NodeId awaited, std::vector<Cycles>& ends);

    std::vector<std::pair<Cycles, NodeId>> goals; ///< A heap, nearest first.
    Cycles now = 0;
    Cycles progress = 0;
    Cycles spare = 0; ///< Cycles too few to give each transfer one.
  };

  std::vector<Cycles> ends;
  std::vector<std::uint8_t> isLive;
  std::array<Channel, resourceCount> channels;
};

/// The most transfers in flight at any point of `order`.
Slots peakSlots(const Problem& problem, const Order& order);

} // namespace irfarm::compiler::schedule
