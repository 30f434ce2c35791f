#pragma once

#include "compiler/schedule/core/frugal_order.h"
#include "compiler/schedule/core/list_scheduler.h"
#include "compiler/schedule/core/simulator.h"
#include "compiler/schedule/core/tuning.h"

namespace irfarm::compiler::schedule {

struct Solution {
  Order order;
  Cycles makespan = 0;
  Bytes peakBytes = 0;
};

/// Both are soft, and 0 is none.
struct MemoryLimits {
  Bytes accepted = 0; ///< An order that passes it by less is better, however slow.
  Bytes working = 0;  ///< What the list scheduler aims for.
};

/// Solves the blocks of one module, which share its allowances for searching.
class Solver {
public:
  /// The input order: the written one, or the frugal one if that needs less memory.
  void orderForMemory(const Problem& problem, Solution& solution);

  /// Changes `solution` only if it exceeds the overlap limits. False when no valid order is found.
  bool repair(const Problem& problem, Bytes memoryLimit, Solution& solution);

  /// Replaces a solution that meets the overlap limits by the best of several candidates. Returns
  /// whether it gave up a faster one for the sake of memory.
  bool improve(const Problem& problem, const MemoryLimits& limits, Solution& solution);

private:
  /// Takes `candidate` if it is better.
  bool offer(const Problem& problem, Solution& best, bool breaksTies);
  bool moveOneNode(const Problem& problem, Solution& best);

  Simulator simulator;
  FrugalOrder frugal;
  ListScheduler lists;
  Order input;
  Order candidate;
  Bytes acceptedBytes = 0;
  Cycles fastest = 0;
  std::int64_t searchAllowance = tuning::searchAllowance;
  std::int64_t repairAllowance = tuning::repairAllowance;
};

} // namespace irfarm::compiler::schedule
