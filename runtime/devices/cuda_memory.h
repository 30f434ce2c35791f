#pragma once

#include "runtime/devices/cuda_driver.h"

namespace irfarm::runtime::cuda {

/// Memory from the driver's pool, on a stream that does nothing else, so that neither allocating
/// nor freeing waits for other work. A GPU without pools gets the plain calls, whose free may wait.
/// Thread-safe.
class Memory {
public:
  explicit Memory(const Gpu& gpu);

  /// Needs a Scope. Any stream may use the buffer at once, and none may be using it when it is
  /// dropped. Returns null if memory has run out.
  BufferRef allocate(std::size_t bytes) const;

  static BufferRef window(const BufferRef& parent, std::size_t offset);
  static Address addressOf(const BufferRef& buffer);

private:
  const Gpu& gpu;
  Shared<Pool> pool;
  Shared<Stream> stream; ///< Its frees finish before the pool is trimmed.
};

} // namespace irfarm::runtime::cuda
