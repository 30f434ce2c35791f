#pragma once

// How the runtime calls a kernel of the cuda and simt targets.
//
// Its parameters are, in order: a pointer for each input and output tensor, a pointer to the 32-bit
// fault word, a pointer to the queue's scratch memory, and one 64-bit word for each of the scalars
// that HostKernel describes. The grid has one dimension, and each workgroup has `Kernel::threads`.
//
// `Kernel::grid`, `reduced` and `grain` tell how many workgroups are of use. A kernel strides over
// its work, and is right with any number from 1 to maxWorkgroups. It is not launched when none is
// of use. No workgroup may wait for another, because a device may run them one after the other.

#include <cstddef>
#include <cstdint>

namespace irfarm::module::gpu {

inline constexpr std::uint32_t warpLanes = 32;
inline constexpr std::uint32_t maxThreads = 1024;
inline constexpr std::uint32_t maxWorkgroups = 4096;
inline constexpr std::size_t maxSharedBytes = std::size_t{48} << 10;

/// Scratch memory lets workgroups share one reduction. It starts with a 32-bit counter for each
/// workgroup, which is zero at a launch, and which a kernel leaves zero unless it faults. Only a
/// kernel with `reduced` extents may use them. The rest holds anything.
inline constexpr std::size_t scratchCounterBytes = std::size_t{4} * maxWorkgroups;
inline constexpr std::size_t scratchBytes = std::size_t{16} << 20;

} // namespace irfarm::module::gpu
