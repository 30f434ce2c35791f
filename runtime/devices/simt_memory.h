#pragma once

#include "runtime/devices/fibers.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace irfarm::runtime {

/// Fills memory that holds nothing yet. Every float of it is a NaN.
inline constexpr std::uint8_t poisonByte = 0xff;

/// The memory that one launch of a simt kernel may touch.
class SimtMemory {
public:
  SimtMemory(const module::simt::Kernel& kernel,
             std::span<const module::simt::Argument> parameters);

  const module::simt::Argument* arguments() const { return all.data(); }

  void startWorkgroup();
  void passBarrier() { ++epoch; }

  /// Says what is wrong with the access that `lane` is about to make.
  std::optional<std::string> check(const Fiber& lane);

  /// Names a scratch counter that is not zero.
  std::optional<std::string> checkCounters() const;

  bool faulted() const;

private:
  /// Two of the lanes that touched a byte of shared memory in one way since the last barrier.
  struct Visitors {
    std::uint64_t epoch = 0;
    std::uint32_t first = 0, other = 0;
  };
  using History = std::array<Visitors, 3>; ///< For reads, writes and atomics.

  std::string nameOf(std::size_t argument) const;
  std::optional<std::uint32_t> findRival(const Fiber& lane);

  const module::simt::Kernel& kernel;
  std::vector<module::simt::Argument> all;
  std::vector<std::uint8_t> shared;
  std::vector<History> histories; ///< For each byte of `shared`.
  std::uint64_t epoch = 0;
  std::uint64_t scratchReady; ///< Scratch memory is poisoned only as far as the kernel reaches.
};

} // namespace irfarm::runtime
