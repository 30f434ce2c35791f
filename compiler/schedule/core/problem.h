#pragma once

// One block as the scheduler sees it. Nothing in this folder knows of MLIR.
//
// Nodes run one at a time. A transfer holds a slot of its resource from its start to its done, and
// the done waits until the transfer's latency has passed. A loop, a conditional or a call is one
// node, which needs as many slots as it ever has in flight.

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace irfarm::compiler::schedule {

using Cycles = std::int64_t;
using Bytes = std::int64_t;
using NodeId = std::uint32_t;
using Order = std::vector<NodeId>;

inline constexpr std::uint32_t none = ~0U;

/// Sums and products of cycles stop here.
inline constexpr Cycles forever = Cycles{1} << 61;

inline Cycles plus(Cycles left, Cycles right) { return std::min(left + right, forever); }

inline Cycles times(Cycles left, Cycles right) {
  Cycles product = 0;
  return __builtin_mul_overflow(left, right, &product) ? forever : std::min(product, forever);
}

inline constexpr unsigned resourceCount = 5;

/// A number for each resource.
struct Slots : std::array<std::int32_t, resourceCount> {
  Slots() : array{} {}

  static Slots one(unsigned resource) {
    Slots slots;
    slots[resource] = 1;
    return slots;
  }

  Slots operator+(const Slots& other) const { return zip(other, std::plus()); }
  Slots operator-(const Slots& other) const { return zip(other, std::minus()); }
  Slots max(const Slots& other) const { return zip(other, std::ranges::max); }
  Slots min(const Slots& other) const { return zip(other, std::ranges::min); }

  /// Whether any is above zero.
  bool any() const { return !within({}); }

  bool within(const Slots& limits) const {
    bool all = true;
    for (unsigned resource = 0; resource < resourceCount; ++resource)
      all &= (*this)[resource] <= limits[resource];
    return all;
  }

private:
  Slots zip(const Slots& other, auto combine) const {
    Slots result;
    for (unsigned resource = 0; resource < resourceCount; ++resource)
      result[resource] = combine((*this)[resource], other[resource]);
    return result;
  }
};

/// What a node does with slots.
struct Demand {
  Slots in;   ///< Transfers in flight that it takes over.
  Slots out;  ///< Transfers that it leaves in flight.
  Slots peak; ///< The most that it has in flight, `in` and `out` included.
  /// Whether it competes with starts and dones for its resources, or only waits for them.
  bool isListed = true;
};

enum class Role : std::uint8_t { Work, Start, Done };

struct Node {
  Cycles cost = 0;
  Cycles latency = 0; ///< Of a done, from its partner's end or else from the block's beginning.
  Bytes results = 0;  ///< The buffers that it defines, and that some node reads.
  Bytes scratch = 0;  ///< Needed while it runs, beside what it reads.
  /// Of a done, the node that its token comes from. Of any other, a node that takes its token.
  NodeId partner = none;
  std::uint32_t demand = none;
  Role role = Role::Work;
  std::uint8_t resource = 0; ///< Of a start or a done.
  bool isAnchor = false;     ///< The frugal order does not delay it.
};

/// A list of numbers for each node.
class Lists {
public:
  std::span<const std::uint32_t> operator[](NodeId node) const {
    return {items.data() + bounds[node], items.data() + bounds[node + 1]};
  }

  /// Adds to the list that is open.
  void add(std::uint32_t item) { items.push_back(item); }
  void close() { bounds.push_back(items.size()); }

  void clear() {
    items.clear();
    bounds.resize(1);
  }

  /// Becomes the lists of the nodes whose lists in `other` hold each node.
  void invert(const Lists& other);

private:
  std::vector<std::uint32_t> items;
  std::vector<std::uint32_t> bounds{0};
};

/// Every edge leads to a higher number, and every node has a path to the last one.
struct Problem {
  Problem();

  /// Forgets all but the limits, and keeps the capacity.
  void clear();

  NodeId size() const { return nodes.size(); }

  /// The first entries of `demands`, which are always there.
  static std::uint32_t demandOf(Role role, unsigned resource) {
    return 2 * resource + (role == Role::Done ? 1 : 0);
  }

  Cycles latency(NodeId from, NodeId to) const {
    return nodes[to].role == Role::Done && nodes[to].partner == from ? nodes[to].latency : 0;
  }

  std::vector<Node> nodes;
  Lists predecessors;
  Lists successors; ///< The inverse of `predecessors`.
  Lists reads;      ///< Buffers, each at most once in a list.
  std::vector<Bytes> buffers;
  Bytes arguments = 0; ///< The buffers that no node defines, and that some node reads.
  std::vector<Demand> demands;
  Slots entry; ///< In flight as the block begins.

  Slots limits;
  std::array<bool, resourceCount> isShared{}; ///< Transfers in flight split the bandwidth equally.
};

/// A problem as a pass meets it. Backwards, a done takes a slot and its start frees it.
struct View {
  const Problem& problem;
  bool isForward;

  std::span<const NodeId> before(NodeId node) const {
    return isForward ? problem.predecessors[node] : problem.successors[node];
  }
  std::span<const NodeId> after(NodeId node) const {
    return isForward ? problem.successors[node] : problem.predecessors[node];
  }
  Cycles latency(NodeId earlier, NodeId later) const {
    return isForward ? problem.latency(earlier, later) : problem.latency(later, earlier);
  }

  /// The free slots that placing a node needs, and how many more are held afterwards.
  Slots need(const Demand& demand) const {
    return demand.peak - (isForward ? demand.in : demand.out);
  }
  Slots change(const Demand& demand) const {
    return isForward ? demand.out - demand.in : demand.in - demand.out;
  }

  /// Whether the node takes a slot that its partner can free at any time.
  bool opensPair(NodeId node) const;

  /// Whether it takes a slot that other work must free. Only such nodes can lead to a dead end.
  bool isRisky(NodeId node) const;
};

} // namespace irfarm::compiler::schedule
