#include "compiler/schedule/core/random_problems.h"

#include "compiler/schedule/core/solver.h"

#include <random>

namespace irfarm::compiler::schedule {
namespace {

/// The state after some of an order.
struct Prefix {
  explicit Prefix(const Problem& problem) : held(problem.entry) { ends.fill(-1); }

  bool append(const Problem& problem, NodeId id) {
    const Node& node = problem.nodes[id];
    if (ends[id] >= 0 || std::ranges::any_of(problem.predecessors[id],
                                             [&](NodeId earlier) { return ends[earlier] < 0; }))
      return false;
    if (node.demand != none) {
      const Demand& demand = problem.demands[node.demand];
      if (!(held - demand.in + demand.peak).within(problem.limits))
        return false;
      held = held - demand.in + demand.out;
    }
    if (node.role == Role::Done)
      clock = std::max(clock, ends[node.partner] + node.latency);
    ends[id] = clock += node.cost;
    return true;
  }

  std::array<Cycles, 16> ends{};
  Slots held;
  Cycles clock = 0;
};

void explore(const Problem& problem, const Prefix& prefix, Cycles workLeft, Cycles& best) {
  if (prefix.clock + workLeft >= best)
    return;
  if (prefix.ends[problem.size() - 1] >= 0)
    best = prefix.clock;
  for (NodeId node = 0; node < problem.size(); ++node)
    if (prefix.ends[node] < 0)
      if (Prefix longer = prefix; longer.append(problem, node))
        explore(problem, longer, workLeft - problem.nodes[node].cost, best);
}

} // namespace

Problem randomProblem(std::uint64_t seed, NodeId mostNodes, bool carriesTokens) {
  std::mt19937_64 random(seed);
  auto below = [&](std::uint64_t bound) { return static_cast<std::uint32_t>(random() % bound); };
  auto duration = [&](std::uint64_t steps) { return Cycles{100} * (1 + below(steps)); };
  Problem problem;
  problem.limits[0] = below(3) == 0 ? 2 : 1;
  NodeId count = mostNodes - below(mostNodes / 2);
  unsigned sparseness = 2 + below(6);
  std::vector<NodeId> open; // Nodes whose token nothing has taken.
  std::vector<bool> isNeeded(count);
  for (NodeId id = 0; id < count; ++id) {
    auto dependOn = [&](NodeId earlier) {
      problem.predecessors.add(earlier);
      isNeeded[earlier] = true;
    };
    Node node{.cost = tuning::issueCost, .resource = static_cast<std::uint8_t>(below(3) / 2)};
    auto takeToken = [&] {
      auto token = open.begin() + below(open.size());
      NodeId origin = *token;
      open.erase(token);
      problem.nodes[origin].partner = id;
      node.resource = problem.nodes[origin].resource;
      dependOn(origin);
      return origin;
    };
    std::size_t spare = count - id - open.size();
    unsigned choice = below(10);
    if (!open.empty() && (spare == 0 || choice < 3)) {
      node.role = Role::Done;
      node.partner = takeToken();
      node.latency = duration(40);
    } else if (spare >= 2 && (choice < 6 || id == 0)) {
      node.role = Role::Start;
      open.push_back(id);
    } else {
      node.cost = duration(20);
      bool carries = carriesTokens && !open.empty() && below(2) == 0;
      if (carries) {
        takeToken();
        open.push_back(id);
      }
      if (carries || below(5) == 0) {
        Slots one = Slots::one(node.resource);
        Slots carried = carries ? one : Slots();
        node.demand = problem.demands.size();
        problem.demands.push_back({carried, carried, one.max(Slots::one(below(2)))});
      }
    }
    if (node.role != Role::Work)
      node.demand = Problem::demandOf(node.role, node.resource);
    for (NodeId earlier = 0; node.role != Role::Done && earlier < id; ++earlier)
      if (problem.nodes[earlier].role != Role::Start && below(sparseness) == 0)
        dependOn(earlier);
    problem.nodes.push_back(node);
    problem.predecessors.close();
    problem.reads.close();
  }
  for (NodeId id = 0; id < count; ++id)
    if (!isNeeded[id])
      problem.predecessors.add(id);
  problem.nodes.push_back({.isAnchor = true});
  problem.predecessors.close();
  problem.reads.close();
  problem.successors.invert(problem.predecessors);
  return problem;
}

std::optional<Cycles> replay(const Problem& problem, const Order& order) {
  Prefix prefix(problem);
  if (order.size() != problem.size() ||
      !std::ranges::all_of(order, [&](NodeId node) { return prefix.append(problem, node); }))
    return std::nullopt;
  return prefix.clock;
}

std::optional<Cycles> exhaustiveOptimum(const Problem& problem) {
  Cycles work = 0;
  for (const Node& node : problem.nodes)
    work += node.cost;
  Cycles best = forever;
  explore(problem, Prefix(problem), work, best);
  return best == forever ? std::nullopt : std::optional(best);
}

Quality measureQuality(unsigned count, bool carriesTokens) {
  Quality quality;
  for (unsigned seed = 0; seed < count; ++seed) {
    Problem problem = randomProblem(seed, 12, carriesTokens);
    std::optional<Cycles> optimum = exhaustiveOptimum(problem);
    Solver solver;
    Solution solution;
    solver.orderForMemory(problem, solution);
    std::optional<Cycles> input = replay(problem, solution.order);
    bool isSolved = solver.repair(problem, 0, solution);
    quality.wrong += isSolved != optimum.has_value();
    if (!isSolved || !optimum)
      continue;
    solver.improve(problem, {}, solution);
    double gap = static_cast<double>(solution.makespan - *optimum) / static_cast<double>(*optimum);
    ++quality.solvable;
    quality.optimal += gap == 0;
    quality.wrong += replay(problem, solution.order) != solution.makespan;
    quality.worseThanInput += input && solution.makespan > *input;
    quality.meanGap += gap;
    quality.worstGap = std::max(quality.worstGap, gap);
  }
  quality.meanGap /= quality.solvable;
  return quality;
}

} // namespace irfarm::compiler::schedule
