// nvcc may compile this file, and cannot compile fmt 9 as C++20.

#include "runtime/devices/host_device.h"

#include "runtime/devices/cpu_features.h"
#include "runtime/devices/kernel_library.h"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <string>

namespace irfarm::runtime {
namespace {

// Any thread may launch a kernel. Kokkos's Threads back end, and its OpenMP before 3.7, serve only
// the thread that started them.
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 30700
using Space = Kokkos::OpenMP;
#elif defined(KOKKOS_ENABLE_SERIAL)
using Space = Kokkos::Serial;
#else
#error "irfarm needs Kokkos's Serial back end, or OpenMP in Kokkos 3.7 or later"
#endif

/// All host devices share Kokkos's default instance, which one thread at a time may enter.
std::mutex kokkosMutex;

/// An allocation enters no instance, and so need not wait for a kernel, unless a tool hears of it.
std::unique_lock<std::mutex> lockForTools() {
  return Kokkos::Profiling::profileLibraryLoaded() ? std::unique_lock(kokkosMutex)
                                                   : std::unique_lock<std::mutex>();
}

class HostBuffer final : public Buffer {
public:
  explicit HostBuffer(std::size_t bytes) : bytes(std::max<std::size_t>(bytes, 8)) {
    auto lock = lockForTools();
    try {
      data = static_cast<std::uint8_t*>(Kokkos::HostSpace().allocate(label, this->bytes));
    } catch (const std::exception&) {
      throw ExecutionError("out of memory for a tensor of " + std::to_string(bytes) + " bytes");
    }
  }
  HostBuffer(BufferRef whole, std::size_t offset)
      : parent(std::move(whole)), data(dataOf(parent) + offset) {}
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;
  ~HostBuffer() override {
    if (parent)
      return;
    auto lock = lockForTools();
    Kokkos::HostSpace().deallocate(label, data, bytes);
  }

  static std::uint8_t* dataOf(const BufferRef& buffer) {
    return static_cast<HostBuffer&>(*buffer).data;
  }

private:
  static constexpr const char* label = "irfarm tensor";
  BufferRef parent; ///< Of a window.
  std::size_t bytes = 0;
  std::uint8_t* data = nullptr;
};

class HostDevice final : public Device {
public:
  explicit HostDevice(const module::ModuleT& module) : module(module), library(module) {}

  BufferRef allocate(std::size_t bytes) override { return std::make_shared<HostBuffer>(bytes); }

  BufferRef window(const BufferRef& parent, std::size_t offset, std::size_t) override {
    return std::make_shared<HostBuffer>(parent, offset);
  }

  Queue createQueue() override { return Queue{queues++}; }

  void upload(Queue, std::span<const std::uint8_t> source, const BufferRef& target,
              std::size_t offset) override {
    std::ranges::copy(source, HostBuffer::dataOf(target) + offset);
  }

  void download(Queue, const BufferRef& source, std::size_t offset,
                std::span<std::uint8_t> target) override {
    std::copy_n(HostBuffer::dataOf(source) + offset, target.size(), target.begin());
  }

  void copy(Queue, const BufferRef& source, const BufferRef& target, std::size_t bytes) override {
    std::copy_n(HostBuffer::dataOf(source), bytes, HostBuffer::dataOf(target));
  }

  void launch(Queue, const Launch& launch) override {
    const module::KernelT& kernel = *module.kernels[launch.kernel];
    auto fault = module::Fault::None;
    std::scoped_lock lock(kokkosMutex);
    pointers.clear();
    for (const BufferRef& buffer : launch.buffers)
      pointers.push_back(HostBuffer::dataOf(buffer));
    pointers.push_back(&fault);

    auto count = static_cast<std::int64_t>(workgroupCount(kernel, launch.scalars));
    auto workgroup = [code = library.kernel(launch.kernel), buffers = pointers.data(),
                      scalars = launch.scalars.data()](std::int64_t id) {
      code(buffers, scalars, id);
    };
    Kokkos::parallel_for(
        kernel.name, Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space, 0, count),
        workgroup);
    space.fence();
    throwIfFaulted(fault, kernel, launch.label);
  }

  // No work is ever unfinished, so every event is complete from the start.
  Event record(Queue) override { return Event{events++}; }
  void wait(Queue, Event) override {}
  void synchronize(Event) override {}

private:
  const module::ModuleT& module;
  KernelLibrary library;
  Space space;
  std::vector<void*> pointers; ///< Reused by each launch, under kokkosMutex.
  std::atomic<std::uint32_t> queues = 0;
  std::atomic<std::uint64_t> events = 0;
};

} // namespace

std::unique_ptr<Device> openHostDevice(const module::ModuleT& module) {
  checkCpu(module);
  startKokkos();
  return std::make_unique<HostDevice>(module);
}

void startKokkos() {
  std::scoped_lock lock(kokkosMutex);
  if (Kokkos::is_initialized())
    return;
#ifdef KOKKOS_ENABLE_CUDA
  // Kokkos starts every back end that it has, and aborts if one fails.
  int gpus = 0;
  if (cudaError_t status = cudaGetDeviceCount(&gpus); status != cudaSuccess)
    throw module::InputError(
        std::string("this program was built against a Kokkos with CUDA, and so needs a GPU for any "
                    "target: ") +
        cudaGetErrorString(status));
#endif
  // Kokkos warns without it. Binding would put the threads of transfers and replicas on one core.
  ::setenv("OMP_PROC_BIND", "false", 0);
  Kokkos::initialize();
  std::atexit([] { Kokkos::finalize(); });
}

ProfileRegion::ProfileRegion(const std::string& name) {
  startKokkos();
  std::scoped_lock lock(kokkosMutex);
  Kokkos::Profiling::pushRegion(name);
}

ProfileRegion::~ProfileRegion() {
  std::scoped_lock lock(kokkosMutex);
  Kokkos::Profiling::popRegion();
}

} // namespace irfarm::runtime
