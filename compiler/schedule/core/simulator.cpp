#include "compiler/schedule/core/simulator.h"

#include <ranges>
#include <utility>

namespace irfarm::compiler::schedule {
namespace {

constexpr Cycles inFlight = -1;

bool isPaired(const Problem& problem, const Node& node) {
  return node.role != Role::Work && node.partner != none &&
         problem.nodes[node.partner].role != Role::Work;
}

} // namespace

void Simulator::Channel::begin(NodeId done, Cycles latency) {
  goals.emplace_back(plus(progress, latency), done);
  std::ranges::push_heap(goals, std::greater());
}

void Simulator::Channel::advance(Cycles time, NodeId awaited, std::vector<Cycles>& ends) {
  while (!goals.empty()) {
    auto [goal, done] = goals.front();
    Cycles sharers = std::ssize(goals);
    Cycles arrival = plus(now, std::max<Cycles>(0, times(goal - progress, sharers) - spare));
    if (arrival > time) {
      spare += time - now;
      progress += spare / sharers;
      spare %= sharers;
      break;
    }
    ends[done] = now = arrival;
    progress = goal;
    spare = 0;
    std::ranges::pop_heap(goals, std::greater());
    goals.pop_back();
    if (done == awaited)
      return;
  }
  now = time;
}

Cycles Simulator::makespan(const Problem& problem, const Order& order) {
  ends.resize(problem.size());
  for (Channel& channel : channels)
    channel.now = channel.progress = channel.spare = 0;
  Cycles clock = 0;
  for (NodeId id : order) {
    const Node& node = problem.nodes[id];
    bool shares = problem.isShared[node.resource] && isPaired(problem, node);
    Channel& channel = channels[node.resource];
    if (node.role == Role::Done && shares) {
      if (ends[id] == inFlight)
        channel.advance(forever, id, ends);
      clock = std::max(clock, ends[id]);
    } else if (node.role == Role::Done) {
      clock = std::max(clock, plus(node.partner == none ? 0 : ends[node.partner], node.latency));
    }
    ends[id] = clock = plus(clock, node.cost);
    if (node.role == Role::Start && shares) {
      channel.advance(clock, none, ends);
      channel.begin(node.partner, problem.nodes[node.partner].latency);
      ends[node.partner] = inFlight;
    }
  }
  return clock;
}

Bytes Simulator::peakBytes(const Problem& problem, const Order& order) {
  // Going backwards, a buffer is born at its last use.
  isLive.assign(problem.buffers.size(), 0);
  Bytes live = 0;
  Bytes peak = 0;
  for (NodeId id : std::views::reverse(order)) {
    const Node& node = problem.nodes[id];
    live -= node.results;
    for (std::uint32_t buffer : problem.reads[id])
      if (!std::exchange(isLive[buffer], 1))
        live += problem.buffers[buffer];
    peak = std::max(peak, plus(live, node.scratch));
  }
  return peak;
}

Cycles Simulator::lowerBound(const Problem& problem) {
  ends.resize(problem.size());
  Cycles work = 0;
  std::array<Cycles, resourceCount> slotTime{};
  for (NodeId id = 0; id < problem.size(); ++id) {
    const Node& node = problem.nodes[id];
    Cycles ready = node.latency;
    for (NodeId earlier : problem.predecessors[id])
      ready = std::max(ready, plus(ends[earlier], problem.latency(earlier, id)));
    ends[id] = plus(ready, node.cost);
    work = plus(work, node.cost);
    if (node.role != Role::Work)
      slotTime[node.resource] = plus(slotTime[node.resource], plus(node.cost, node.latency));
    else if (node.demand != none)
      for (unsigned resource = 0; resource < resourceCount; ++resource)
        slotTime[resource] =
            plus(slotTime[resource], times(node.cost, problem.demands[node.demand].peak[resource]));
  }
  Cycles bound = std::max(work, ends.back());
  for (unsigned resource = 0; resource < resourceCount; ++resource)
    if (slotTime[resource] > bound)
      bound = std::max(bound, slotTime[resource] / problem.limits[resource]);
  return bound;
}

Slots peakSlots(const Problem& problem, const Order& order) {
  Slots held = problem.entry;
  Slots peak = held;
  for (NodeId id : order) {
    const Node& node = problem.nodes[id];
    if (node.role == Role::Start) {
      peak[node.resource] = std::max(peak[node.resource], ++held[node.resource]);
    } else if (node.role == Role::Done) {
      --held[node.resource];
    } else if (node.demand != none) {
      const Demand& demand = problem.demands[node.demand];
      peak = peak.max(held - demand.in + demand.peak);
      held = held - demand.in + demand.out;
    }
  }
  return peak;
}

} // namespace irfarm::compiler::schedule
