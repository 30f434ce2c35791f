#pragma once

// What the simt device and the code that `retargetForSimt` writes expect of each other. The symbol
// of a kernel is a `Kernel`. Its code runs once for each lane, and turns to the device for whatever
// involves another lane.

#include <cstdint>

namespace irfarm::module::simt {

/// Changes with anything in this file.
inline constexpr std::uint64_t abiVersion = 1;

/// Each with the operands of `Lane::call`. A site tells apart the instructions of a kernel.
enum class Request : std::uint32_t {
  // Address, bytes, alignment and argument. The access follows if the call returns. Code leaves
  // out the call for an access to a tensor or the fault word that it finds in bounds and aligned.
  Read,
  Write,
  Atomic,
  // Site and predicate. Returns how many lanes had the predicate set.
  Barrier,
  // Site, member mask, value, and PTX's operands b and c in the low and high half. Returns the
  // value, and in bit 32 whether the source lane was in range.
  ShuffleUp,
  ShuffleDown,
  ShuffleButterfly,
  ShuffleIndex,
  Trap,
};

/// In place of an argument's number, for a pointer that may come from several.
inline constexpr std::uint64_t anyArgument = ~std::uint64_t{0};

struct Lane {
  std::uint64_t (*call)(Lane*, Request, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t);
  std::uint32_t thread, threads, workgroup, workgroups;
};

/// A kernel takes one for each parameter of gpu_abi.h, and then one for each of its shared arrays.
struct Argument {
  std::uint64_t value;
  std::uint64_t bytes; ///< Behind a pointer.
};

struct SharedArray {
  std::uint64_t bytes, alignment;
};

struct Kernel {
  std::uint64_t version;
  std::uint64_t pointers, scalars, sharedArrays;
  const SharedArray* shared;
  void (*code)(Lane*, const Argument*);
};

} // namespace irfarm::module::simt
