#pragma once

// The scheduler's constants. `schedule_quality_benchmark` shows what the search's are worth.

#include "compiler/schedule/core/problem.h"

namespace irfarm::compiler::schedule::tuning {

/// Of a start and of a done. A node that costs no more hides nothing, so it goes without ranking.
inline constexpr Cycles issueCost = 1;

/// The analytic model. A cycle is a nanosecond of a nominal device.
inline constexpr Cycles cyclesPerMicrosecond = 1000;
inline constexpr Cycles launchCost = 1000;
inline constexpr Cycles opsPerCycle = 16;
inline constexpr Cycles transferLatency = 2000;
inline constexpr Bytes bytesPerCycle = 8;
inline constexpr std::int64_t nominalExtent = 64;
inline constexpr std::int64_t nominalTrips = 8;
/// Larger tensors count as this, so that sums do not overflow.
inline constexpr Bytes largestTensor = Bytes{1} << 38;

/// Priorities rank nodes within stretches of the input order this long. Across a whole wide block
/// they would run it breadth first, with all its tensors alive at once.
inline constexpr unsigned band = 256;

/// Under a memory limit, further passes reach only this far ahead in the input order.
inline constexpr std::array<std::uint32_t, 3> horizons{8, 32, 128};

/// How many of a queue's first entries a step may compare.
inline constexpr unsigned window = 7;
inline constexpr unsigned mostReadsCompared = 64;
/// Queues whose capacity passes from one block to the next.
inline constexpr unsigned queuesKept = 8;

/// A schedule within this part of the lower bound is not worth improving.
inline constexpr Cycles closeEnough = 512;
/// Unless it takes this many times the memory of another.
inline constexpr Bytes wastefulMemory = 4;

/// Local search is cubic, so it takes only small blocks. One module shares a fixed allowance of
/// simulated nodes, and each node adds to it.
inline constexpr NodeId largestSearched = 32;
inline constexpr std::int64_t searchAllowance = 1 << 19;
inline constexpr std::int64_t searchPerNode = 4;

/// The nodes that the search for a valid order may look at, in one module.
inline constexpr std::int64_t repairAllowance = 1 << 24;
inline constexpr std::int64_t repairPerNode = 64;

} // namespace irfarm::compiler::schedule::tuning
