#include "runtime/devices/cuda_memory.h"

namespace irfarm::runtime::cuda {
namespace {

struct Region final : Buffer {
  Region(Address address, BufferRef parent) : address(address), parent(std::move(parent)) {}

  Address address;
  BufferRef parent; ///< Of a window.
};

} // namespace

Memory::Memory(const Gpu& gpu) : gpu(gpu) {
  if (gpu.attribute(poolsSupported) == 0)
    return;
  Gpu::Scope scope(gpu);
  Pool shared = nullptr;
  gpu.driver.cuDeviceGetDefaultMemPool(&shared, gpu.device);
  // By default every synchronisation would return the pool's free memory to the system.
  std::uint64_t keep = UINT64_MAX;
  gpu.driver.cuMemPoolSetAttribute(shared, poolReleaseThreshold, &keep);
  pool = {shared, [owner = &gpu](Pool used) {
            owner->cleanUp([&] { owner->driver.cuMemPoolTrimTo.attempt(used, 0); });
          }};
  stream = gpu.createStream();
}

BufferRef Memory::allocate(std::size_t bytes) const {
  const Driver& driver = gpu.driver;
  bytes = std::max(bytes, sizeof(std::uint64_t));
  Address address = 0;
  Result result =
      pool ? driver.cuMemAllocFromPoolAsync.attempt(&address, bytes, pool.get(), stream.get())
           : driver.cuMemAlloc.attempt(&address, bytes);
  if (result == Result::OutOfMemory)
    return nullptr;
  driver.check(result, pool ? driver.cuMemAllocFromPoolAsync.name : driver.cuMemAlloc.name);
  BufferRef buffer(new Region(address, nullptr), [this](Region* region) {
    gpu.cleanUp([&] {
      if (pool)
        gpu.driver.cuMemFreeAsync.attempt(region->address, stream.get());
      else
        gpu.driver.cuMemFree.attempt(region->address);
    });
    delete region;
  });
  if (pool)
    driver.cuStreamSynchronize(stream.get());
  return buffer;
}

BufferRef Memory::window(const BufferRef& parent, std::size_t offset) {
  return std::make_shared<Region>(addressOf(parent) + offset, parent);
}

Address Memory::addressOf(const BufferRef& buffer) {
  return static_cast<const Region&>(*buffer).address;
}

} // namespace irfarm::runtime::cuda
