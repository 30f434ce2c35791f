#include "compiler/schedule/core/solver.h"

#include "compiler/schedule/core/repair.h"

#include <numeric>
#include <tuple>

namespace irfarm::compiler::schedule {
namespace {

void orderAsWritten(const Problem& problem, Order& order) {
  order.resize(problem.size());
  std::iota(order.begin(), order.end(), 0);
}

} // namespace

void Solver::orderForMemory(const Problem& problem, Solution& solution) {
  orderAsWritten(problem, solution.order);
  solution.peakBytes = simulator.peakBytes(problem, solution.order);
  if (solution.peakBytes > 0) {
    frugal.run(problem, candidate);
    Bytes peak =
        candidate == solution.order ? solution.peakBytes : simulator.peakBytes(problem, candidate);
    if (peak < solution.peakBytes) {
      solution.order.swap(candidate);
      solution.peakBytes = peak;
    }
  }
  solution.makespan = simulator.makespan(problem, solution.order);
}

bool Solver::repair(const Problem& problem, Bytes memoryLimit, Solution& solution) {
  if (peakSlots(problem, solution.order).within(problem.limits))
    return true;
  Slots exit = problem.entry;
  for (const Node& node : problem.nodes) {
    if (node.demand == none)
      continue;
    const Demand& demand = problem.demands[node.demand];
    if (!demand.peak.within(problem.limits))
      return false;
    exit = exit - demand.in + demand.out;
  }
  if (!problem.entry.max(exit).within(problem.limits))
    return false;
  repairAllowance += tuning::repairPerNode * problem.size();
  ListScheduler::Request request{solution.order, false, memoryLimit};
  if (!lists.run({problem, false}, request, candidate) &&
      !lists.run({problem, true}, request, candidate) &&
      !searchValidOrder(problem, repairAllowance, candidate))
    return false;
  solution.order.swap(candidate);
  solution.makespan = simulator.makespan(problem, solution.order);
  solution.peakBytes = simulator.peakBytes(problem, solution.order);
  return true;
}

bool Solver::offer(const Problem& problem, Solution& best, bool breaksTies) {
  auto excess = [&](Bytes peak) {
    return acceptedBytes == 0 ? 0 : std::max<Bytes>(0, peak - acceptedBytes);
  };
  Cycles makespan = simulator.makespan(problem, candidate);
  fastest = std::min(fastest, makespan);
  if (excess(best.peakBytes) == 0 && makespan >= best.makespan + (breaksTies ? 1 : 0))
    return false;
  Bytes peak = simulator.peakBytes(problem, candidate);
  if (std::tuple(excess(peak), makespan, peak) >=
      std::tuple(excess(best.peakBytes), best.makespan, best.peakBytes))
    return false;
  best.order = candidate;
  best.makespan = makespan;
  best.peakBytes = peak;
  return true;
}

/// Slides each node as far as its edges allow, and keeps every step that helps.
bool Solver::moveOneNode(const Problem& problem, Solution& best) {
  bool hasImproved = false;
  for (NodeId from = 0; from < problem.size() && searchAllowance > 0; ++from) {
    for (bool isLater : {true, false}) {
      candidate = best.order;
      std::span<const NodeId> stops = View{problem, isLater}.after(candidate[from]);
      for (NodeId at = from; isLater ? at + 1 < problem.size() : at > 0;) {
        NodeId next = isLater ? at + 1 : at - 1;
        if (std::ranges::find(stops, candidate[next]) != stops.end())
          break;
        std::swap(candidate[at], candidate[next]);
        at = next;
        searchAllowance -= problem.size();
        if (peakSlots(problem, candidate).within(problem.limits))
          hasImproved |= offer(problem, best, false);
      }
    }
  }
  return hasImproved;
}

bool Solver::improve(const Problem& problem, const MemoryLimits& limits, Solution& solution) {
  acceptedBytes = limits.accepted;
  fastest = solution.makespan;
  searchAllowance += tuning::searchPerNode * problem.size();
  Cycles bound = simulator.lowerBound(problem);
  auto isWithin = [&](Cycles slack) {
    return solution.makespan <= bound + slack &&
           (acceptedBytes == 0 || solution.peakBytes <= acceptedBytes);
  };
  input = solution.order;
  if (!std::ranges::is_sorted(input)) {
    orderAsWritten(problem, candidate);
    if (peakSlots(problem, candidate).within(problem.limits))
      offer(problem, solution, true);
  }
  Cycles slack = bound / tuning::closeEnough;
  Bytes inputBytes = solution.peakBytes;
  Cycles inputMakespan = solution.makespan;
  if (!isWithin(0) && lists.run({problem, false}, {input, true, limits.working}, candidate))
    offer(problem, solution, true);
  bool isWasteful = solution.peakBytes / tuning::wastefulMemory > inputBytes;
  if ((isWasteful || !isWithin(slack)) &&
      lists.run({problem, true}, {input, true, limits.working}, candidate) &&
      !offer(problem, solution, true) && isWasteful) {
    // Much memory is worth a little time.
    Cycles makespan = simulator.makespan(problem, candidate);
    Bytes peak = simulator.peakBytes(problem, candidate);
    if (makespan <= std::min(solution.makespan + slack, inputMakespan) &&
        peak < solution.peakBytes / tuning::wastefulMemory)
      solution = {candidate, fastest = makespan, peak};
  }
  // A pass that reaches far ahead fills the memory with what it cannot finish, and then crawls.
  for (std::uint32_t horizon : tuning::horizons)
    if (limits.working > 0 && horizon < problem.size() && !isWithin(slack) &&
        lists.run({problem, true}, {input, true, limits.working, horizon}, candidate))
      offer(problem, solution, true);
  if (problem.size() <= tuning::largestSearched)
    while (!isWithin(slack) && moveOneNode(problem, solution)) {
    }
  return fastest < solution.makespan;
}

} // namespace irfarm::compiler::schedule
