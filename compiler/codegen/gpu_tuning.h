#pragma once

// The sizes behind GPU kernels. They follow from the hardware's limits, not from measurements.

#include <cstdint>

namespace irfarm::compiler::gpu {

inline constexpr std::int64_t warpBits = 5;
inline constexpr std::int64_t warpLanes = 1 << warpBits;

/// Several such workgroups fit on a multiprocessor, so one's barrier hides behind the others'
/// loads.
inline constexpr std::int64_t workgroupBits = 8;
inline constexpr std::int64_t workgroupThreads = 1 << workgroupBits;

/// The widest load, and how many a thread issues before it uses the first. An H100 needs about
/// 2 MB in flight to fill its bus, which an eighth of its threads then supply.
inline constexpr std::int64_t vectorBytes = 16;
inline constexpr std::int64_t loadsInFlight = 4;

/// The grid leaves a thread at least this many tiles, to pay for the instructions that place it in
/// its team: about as many as two tiles have.
inline constexpr std::int64_t tilesPerThread = 4;

/// Left alone, ptxas aims at 32 registers, and reaches that by issuing one load at a time. A light
/// reduction asks for four resident workgroups, which leaves 64. A heavier one would spill there,
/// so it asks for one.
inline constexpr std::int32_t lightResidentWorkgroups = 4;
inline constexpr std::int64_t lightAccumulatorBytes = 32;
inline constexpr std::int64_t lightPayloadOps = 6;

/// Past this many copies of payload ops a tile shrinks: the kernel is bound by arithmetic anyway.
inline constexpr std::int64_t maxTileOps = 512;

/// What one thread accumulates. It bounds registers, shared memory and scratch memory.
inline constexpr std::int64_t maxAccumulatorBytes = 64;

/// The partial results that one thread of the last workgroup combines, while the GPU is idle.
inline constexpr std::int64_t maxPartialsPerThread = 32;

/// A workgroup's square of a matmul's results, and a thread's. For each term, a thread then makes
/// two 16-byte loads from shared memory for 16 FMAs.
inline constexpr std::int64_t matmulTileSide = 64;
inline constexpr std::int64_t matmulThreadSide = 4;

/// The terms between two pairs of barriers. Their FMAs take about as long as the next terms' loads.
inline constexpr std::int64_t matmulPanelDepth = 16;

/// With fewer rows or columns, over seven eighths of a tile's arithmetic would be dropped.
inline constexpr std::int64_t matmulLeastSide = 8;

/// This leaves a thread 128 registers, for its totals, the next panels and their addresses.
inline constexpr std::int32_t matmulResidentWorkgroups = 2;

} // namespace irfarm::compiler::gpu
