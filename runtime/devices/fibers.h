#pragma once

#include "runtime/module/simt_abi.h"

#include <array>
#include <cstddef>

namespace irfarm::runtime {

/// One lane of a simt kernel, on a stack of its own. That stack holds nothing to destroy, so a lane
/// may be abandoned at any request.
class Fiber : public module::simt::Lane {
public:
  /// Throws std::bad_alloc. Fibers of different `colour` keep their frames in different cache sets.
  explicit Fiber(unsigned colour);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  void start(const module::simt::Kernel& kernel, const module::simt::Argument* arguments);
  /// Runs until the next request, or the end of the kernel.
  void resume();

  bool finished = false;
  module::simt::Request request{};
  std::array<std::uint64_t, 4> operands{};
  std::uint64_t answer = 0;

private:
  friend struct FiberSide;

  void (*code)(Lane*, const module::simt::Argument*) = nullptr;
  const module::simt::Argument* arguments = nullptr;
  void* suspended = nullptr; ///< Whichever of the fiber and its caller is not running.
  std::byte* stack = nullptr;
  std::size_t usableBytes;
};

} // namespace irfarm::runtime
