#pragma once

#include "compiler/schedule/core/problem.h"

namespace irfarm::compiler::schedule {

/// Places one ready node at a time, from either end of a block. Ready nodes wait in a queue for
/// each combination of slots that they need, so a step looks at the heads of a few queues and never
/// at a node that is blocked. It keeps its arrays between calls.
class ListScheduler {
public:
  struct Request {
    const Order& input; ///< Breaks ties, and is followed when memory is short.
    bool isInputValid;  ///< Whether `input` meets the overlap limits.
    Bytes memoryLimit;  ///< 0 is none.
    /// How far past the first node left of `input` the pass may reach.
    std::uint32_t horizon = none;
  };

  /// Returns false at a dead end, which a valid input order rules out.
  bool run(const View& view, const Request& request, Order& order);

private:
  /// In the order of preference.
  enum class Kind : std::uint8_t {
    Instant, ///< Takes no time worth using, such as the end of a pair that has waited enough.
    Opener,  ///< The beginning of a pair.
    Holder,  ///< A loop, a conditional or a call with transfers in it.
    Cover,   ///< Compute.
    Risky,
  };

  struct Entry {
    Cycles priority;
    std::uint32_t rank; ///< The position in the input order, from the pass's end of it.
    NodeId node;
    std::uint32_t band = 0; ///< A stretch of the input order. An earlier one always wins.

    bool operator<(const Entry& other) const {
      if (band != other.band)
        return band > other.band;
      return priority != other.priority ? priority < other.priority : rank > other.rank;
    }
  };

  struct Queue {
    Kind kind;
    Slots need;
    std::vector<Entry> heap; ///< Placed nodes leave only when they reach the top.
  };

  struct State {
    Cycles readyAt = 0;
    Cycles path = 0;  ///< The longest path from here to the far end.
    Cycles depth = 0; ///< Async depth: the longest that ends with a transfer, or 0.
    std::uint32_t rank = 0;
    std::uint32_t missing = 0; ///< Nodes that must be placed first; `none` once it is placed.
  };

  class Pass;

  std::vector<State> states;
  std::vector<Queue> queues;
  std::vector<Entry> waiting;         ///< A heap of nodes that would stall, earliest first.
  std::vector<std::uint32_t> readers; ///< Of each buffer: left if forwards, placed if backwards.
};

} // namespace irfarm::compiler::schedule
