#include "runtime/devices/simt_device.h"

#include "runtime/devices/cpu_features.h"
#include "runtime/devices/gpu_launch.h"
#include "runtime/devices/simt_machine.h"
#include "runtime/devices/simt_memory.h"
#include "runtime/module/gpu_abi.h"

#include <algorithm>
#include <atomic>
#include <fmt/core.h>
#include <mutex>

namespace irfarm::runtime {
namespace {

namespace gpu = module::gpu;
namespace simt = module::simt;

constexpr std::size_t largestElement = 8;
static_assert(alignof(std::max_align_t) >= module::bufferAlignment);

using Bytes = std::shared_ptr<std::uint8_t>;

Bytes allocateBytes(std::size_t bytes) {
  // The extra element serves an empty window at the end.
  void* data = bytes <= PTRDIFF_MAX ? std::malloc(bytes + largestElement) : nullptr;
  if (!data)
    throw ExecutionError(fmt::format("out of memory for a tensor of {} bytes", bytes));
  return {static_cast<std::uint8_t*>(data), std::free};
}

struct SimtBuffer final : Buffer {
  SimtBuffer(Bytes data, std::size_t bytes) : data(std::move(data)), bytes(bytes) {}

  static SimtBuffer& of(const BufferRef& buffer) { return static_cast<SimtBuffer&>(*buffer); }

  Bytes data;
  std::size_t bytes;
};

simt::Argument pointerTo(const void* data, std::size_t bytes) {
  return {reinterpret_cast<std::uint64_t>(data), bytes};
}

class SimtDevice final : public Device {
public:
  explicit SimtDevice(const module::ModuleT& module) : module(module), library(module) {
    for (std::uint32_t index = 0; index < module.kernels.size(); ++index)
      kernels.push_back(&simtKernel(module, library, index));
  }

  BufferRef allocate(std::size_t bytes) override {
    Bytes data = allocateBytes(bytes);
    std::fill_n(data.get(), bytes + largestElement, poisonByte);
    return std::make_shared<SimtBuffer>(std::move(data), bytes);
  }

  BufferRef window(const BufferRef& parent, std::size_t offset, std::size_t bytes) override {
    const Bytes& whole = SimtBuffer::of(parent).data;
    return std::make_shared<SimtBuffer>(Bytes(whole, whole.get() + offset), bytes);
  }

  Queue createQueue() override {
    std::scoped_lock lock(mutex);
    queues.emplace_back();
    return static_cast<Queue>(queues.size() - 1);
  }

  void upload(Queue, std::span<const std::uint8_t> source, const BufferRef& target,
              std::size_t offset) override {
    std::ranges::copy(source, SimtBuffer::of(target).data.get() + offset);
  }

  void download(Queue, const BufferRef& source, std::size_t offset,
                std::span<std::uint8_t> target) override {
    std::copy_n(SimtBuffer::of(source).data.get() + offset, target.size(), target.begin());
  }

  void copy(Queue, const BufferRef& source, const BufferRef& target, std::size_t bytes) override {
    std::copy_n(SimtBuffer::of(source).data.get(), bytes, SimtBuffer::of(target).data.get());
  }

  void launch(Queue queue, const Launch& launch) override {
    const module::KernelT& kernel = *module.kernels[launch.kernel];
    auto workgroups = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(workgroupCount(kernel, launch.scalars), limit));
    if (workgroups == 0)
      return;
    QueueState& state = stateOf(queue);
    if (!state.scratch)
      state.scratch = allocateBytes(gpu::scratchBytes);
    std::fill_n(state.scratch.get(), gpu::scratchCounterBytes, 0);

    auto fault = module::Fault::None;
    std::vector<simt::Argument> parameters;
    for (const BufferRef& reference : launch.buffers) {
      const SimtBuffer& buffer = SimtBuffer::of(reference);
      parameters.push_back(
          pointerTo(buffer.data.get(), buffer.bytes == 0 ? largestElement : buffer.bytes));
    }
    parameters.push_back(pointerTo(&fault, sizeof fault));
    parameters.push_back(pointerTo(state.scratch.get(), gpu::scratchBytes));
    for (std::uint64_t scalar : launch.scalars)
      parameters.push_back({scalar, 0});
    try {
      state.machine.run(*kernels[launch.kernel], kernel.name, workgroups, kernel.threads,
                        parameters);
    } catch (const SimtViolation& violation) {
      throw ExecutionError(fmt::format("{}: {}", launch.label, violation.what()));
    } catch (const std::bad_alloc&) {
      throw ExecutionError(fmt::format("{}: out of memory for the stacks of {} lanes", launch.label,
                                       kernel.threads));
    }
    throwIfFaulted(fault, kernel, launch.label);
  }

  // No work is ever unfinished, so every event is complete from the start.
  Event record(Queue) override { return Event{events++}; }
  void wait(Queue, Event) override {}
  void synchronize(Event) override {}

private:
  struct QueueState {
    SimtMachine machine;
    Bytes scratch;
  };

  QueueState& stateOf(Queue queue) {
    std::scoped_lock lock(mutex);
    return queues.at(static_cast<std::size_t>(queue));
  }

  const module::ModuleT& module;
  KernelLibrary library;
  std::vector<const simt::Kernel*> kernels;
  std::uint32_t limit = gridLimit();
  std::mutex mutex; ///< Guards the list of queues.
  std::deque<QueueState> queues;
  std::atomic<std::uint64_t> events = 0;
};

} // namespace

std::unique_ptr<Device> openSimtDevice(const module::ModuleT& module) {
  checkCpu(module);
  checkWorkgroupSizes(module);
  return std::make_unique<SimtDevice>(module);
}

} // namespace irfarm::runtime
