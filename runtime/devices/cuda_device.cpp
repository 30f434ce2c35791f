#include "runtime/devices/cuda_device.h"

#include "runtime/devices/cuda_kernels.h"
#include "runtime/devices/cuda_memory.h"
#include "runtime/devices/cuda_timeline.h"
#include "runtime/devices/gpu_launch.h"
#include "runtime/module/gpu_abi.h"

#include <algorithm>
#include <atomic>
#include <fmt/core.h>

namespace irfarm::runtime {
namespace {

using cuda::Address;
using cuda::Mark;
using cuda::Memory;
using cuda::Step;
using Scope = cuda::Gpu::Scope;

/// Submitting blocks at this many unfinished steps in a queue, which bounds events and memory.
constexpr std::size_t maxSteps = 1024;
/// Uploads alternate between two blocks of this size, so that filling one overlaps sending the
/// other.
constexpr std::size_t stagingBytes = std::size_t{2} << 20;
/// An Event is a Mark, with the queue in this many low bits.
constexpr unsigned queueBits = 16;

Mark markOf(Event event) {
  auto bits = static_cast<std::uint64_t>(event);
  return {static_cast<std::uint32_t>(bits % (1U << queueBits)), bits >> queueBits};
}

/// Host memory that kernels reach. A fault word for each step says which launch it was, and needs
/// no copy.
struct Mailbox {
  std::atomic<std::uint64_t> gate = 0; ///< How many steps have been submitted in full.
  std::array<module::Fault, maxSteps> faults{};
};

struct QueueState {
  std::uint32_t index = 0;
  std::shared_ptr<Mailbox> mailbox;
  Address mailboxAddress = 0;
  BufferRef scratch;
  bool countersAreZero = false;
  std::shared_ptr<void> staging;
  std::size_t stagingBlock = 0;
  std::size_t stagingUsed = 0;
  std::array<Mark, 2> stagingReaders;
  cuda::Shared<cuda::Stream> stream; ///< Last, so that its work ends before the rest is freed.
};

class CudaDevice final : public Device {
public:
  CudaDevice(const module::ModuleT& module, unsigned ordinal)
      : module(module), gpu(ordinal), kernels(gpu, module), memory(gpu), timeline(gpu) {}

  BufferRef allocate(std::size_t bytes) override {
    Scope scope(gpu);
    timeline.pollAll();
    BufferRef buffer = memory.allocate(bytes);
    if (!buffer) {
      // Unfinished work may be all that keeps some buffers.
      timeline.finishAll();
      buffer = memory.allocate(bytes);
    }
    if (!buffer)
      throw ExecutionError(
          fmt::format("out of memory on {} for a tensor of {} bytes", gpu.name, bytes));
    return buffer;
  }

  BufferRef window(const BufferRef& parent, std::size_t offset, std::size_t bytes) override {
    // There may be no room for an element at the offset of an empty one.
    return Memory::window(parent, bytes == 0 ? 0 : offset);
  }

  Queue createQueue() override {
    Scope scope(gpu);
    QueueState state;
    std::shared_ptr<void> pinned = gpu.allocatePinned(sizeof(Mailbox));
    state.mailbox = {pinned, new (pinned.get()) Mailbox};
    driver.cuMemHostGetDevicePointer(&state.mailboxAddress, pinned.get(), 0);
    state.stream = gpu.createStream();
    std::scoped_lock lock(mutex);
    if (queues.size() == 1U << queueBits)
      throw ExecutionError(fmt::format("a GPU takes at most {} queues", queues.size()));
    state.index = timeline.addQueue();
    return Queue{queues.emplace_back(std::move(state)).index};
  }

  // The driver does not promise to have read its source when an asynchronous copy returns.
  void upload(Queue queue, std::span<const std::uint8_t> source, const BufferRef& target,
              std::size_t offset) override {
    Scope scope(gpu);
    QueueState& state = stateOf(queue);
    if (!state.staging && !source.empty())
      state.staging = gpu.allocatePinned(2 * stagingBytes);
    for (std::size_t done = 0; done < source.size();) {
      if (state.stagingUsed == stagingBytes) {
        timeline.finish(state.stagingReaders[1 - state.stagingBlock]);
        state.stagingBlock = 1 - state.stagingBlock;
        state.stagingUsed = 0;
      }
      std::size_t bytes = std::min(source.size() - done, stagingBytes - state.stagingUsed);
      std::uint8_t* staged = static_cast<std::uint8_t*>(state.staging.get()) +
                             state.stagingBlock * stagingBytes + state.stagingUsed;
      std::ranges::copy(source.subspan(done, bytes), staged);
      state.stagingUsed += bytes;
      submit(state, {.buffers = {target}}, [&](cuda::Stream stream) {
        driver.cuMemcpyHtoDAsync(Memory::addressOf(target) + offset + done, staged, bytes, stream);
      });
      state.stagingReaders[state.stagingBlock] = timeline.end(state.index);
      done += bytes;
    }
  }

  void download(Queue queue, const BufferRef& source, std::size_t offset,
                std::span<std::uint8_t> target) override {
    if (target.empty())
      return;
    Scope scope(gpu);
    submit(stateOf(queue), {.buffers = {source}}, [&](cuda::Stream stream) {
      driver.cuMemcpyDtoHAsync(target.data(), Memory::addressOf(source) + offset, target.size(),
                               stream);
    });
  }

  void copy(Queue queue, const BufferRef& source, const BufferRef& target,
            std::size_t bytes) override {
    if (bytes == 0)
      return;
    Scope scope(gpu);
    submit(stateOf(queue), {.buffers = {source, target}}, [&](cuda::Stream stream) {
      driver.cuMemcpyDtoDAsync(Memory::addressOf(target), Memory::addressOf(source), bytes, stream);
    });
  }

  void launch(Queue queue, const Launch& launch) override {
    const module::KernelT& kernel = *module.kernels[launch.kernel];
    auto workgroups = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(workgroupCount(kernel, launch.scalars), limit));
    if (workgroups == 0)
      return;
    Scope scope(gpu);
    QueueState& state = stateOf(queue);
    if (!state.scratch)
      state.scratch = allocate(module::gpu::scratchBytes);
    bool idle = makeRoom(state);
    std::uint64_t number = timeline.end(state.index).count;
    module::Fault& fault = state.mailbox->faults[number % maxSteps];
    fault = module::Fault::None;

    std::vector<std::uint64_t> words;
    for (const BufferRef& buffer : launch.buffers)
      words.push_back(Memory::addressOf(buffer));
    words.push_back(state.mailboxAddress + offsetof(Mailbox, faults) +
                    number % maxSteps * sizeof fault);
    words.push_back(Memory::addressOf(state.scratch));
    words.insert(words.end(), launch.scalars.begin(), launch.scalars.end());

    cuda::Shared<cuda::Event> start = timeline.takeEvent(/*timed=*/true);
    Step step{.start = start,
              .buffers = {launch.buffers.begin(), launch.buffers.end()},
              .kernel = &kernel,
              .label = launch.label,
              .fault = &fault};
    enqueue(state, std::move(step), [&](cuda::Stream stream) {
      if (!state.countersAreZero)
        driver.cuMemsetD8Async(Memory::addressOf(state.scratch), 0,
                               module::gpu::scratchCounterBytes, stream);
      // A kernel that shares a reduction may fault halfway, and the next won't wait to hear of it.
      state.countersAreZero = kernel.reduced.empty();
      // An idle GPU would start the clock at once, and then wait for the host to send the kernel.
      if (idle)
        run(kernels.hold, 1, 1, stream,
            {state.mailboxAddress + offsetof(Mailbox, gate), number + 1});
      driver.cuEventRecord(start.get(), stream);
      run(kernels[launch.kernel], workgroups, kernel.threads, stream, std::move(words));
    });
    state.mailbox->gate.store(number + 1, std::memory_order_release);
  }

  // Every step ends with an event of the driver, so this needs none.
  Event record(Queue queue) override {
    Mark mark = timeline.end(stateOf(queue).index);
    return Event{mark.count << queueBits | mark.queue};
  }

  void wait(Queue queue, Event event) override {
    QueueState& state = stateOf(queue);
    Mark mark = markOf(event);
    if (mark.queue == state.index || mark.count == 0)
      return;
    Scope scope(gpu);
    submit(state, {.awaited = mark}, [&](cuda::Stream stream) {
      if (cuda::Shared<cuda::Event> awaited = timeline.eventAt(mark))
        driver.cuStreamWaitEvent(stream, awaited.get(), 0);
    });
  }

  void synchronize(Event event) override {
    Scope scope(gpu);
    Mark mark = markOf(event);
    try {
      timeline.finish(mark);
    } catch (const cuda::Error& error) {
      std::string_view label = timeline.suspect(mark.queue);
      if (label.empty())
        throw;
      throw ExecutionError(fmt::format("{} or later: {}", label, error.what()));
    }
    timeline.throwFault(mark);
  }

  std::optional<double> kernelSeconds(Queue queue) override {
    return timeline.kernelSeconds(stateOf(queue).index);
  }

  KernelUsage usageOf(std::uint32_t kernel) override {
    Scope scope(gpu);
    KernelUsage usage;
    gpu.driver.cuFuncGetAttribute(&usage.registers, cuda::functionRegisters, kernels[kernel]);
    gpu.driver.cuFuncGetAttribute(&usage.localBytes, cuda::functionLocalBytes, kernels[kernel]);
    return usage;
  }

private:
  QueueState& stateOf(Queue queue) {
    std::scoped_lock lock(mutex);
    return queues.at(static_cast<std::size_t>(queue));
  }

  /// For one more step. Returns whether the queue is idle.
  bool makeRoom(const QueueState& state) {
    if (timeline.poll(state.index))
      return true;
    if (Mark end = timeline.end(state.index); end.count >= maxSteps)
      timeline.finish({end.queue, end.count - maxSteps + 1});
    return false;
  }

  template <typename Work>
  void enqueue(QueueState& state, Step step, const Work& work) {
    cuda::Stream stream = state.stream.get();
    step.end = timeline.takeEvent(/*timed=*/step.start != nullptr);
    try {
      work(stream);
      driver.cuEventRecord(step.end.get(), stream);
    } catch (const cuda::Error&) {
      // No step will keep the buffers for the part that was enqueued.
      driver.cuStreamSynchronize.attempt(stream);
      throw;
    }
    timeline.append(state.index, std::move(step));
  }

  template <typename Work>
  void submit(QueueState& state, Step step, const Work& work) {
    makeRoom(state);
    enqueue(state, std::move(step), work);
  }

  void run(cuda::Function function, std::uint32_t workgroups, std::uint32_t threads,
           cuda::Stream stream, std::vector<std::uint64_t> words) const {
    std::vector<void*> parameters;
    parameters.reserve(words.size());
    for (std::uint64_t& word : words)
      parameters.push_back(&word);
    driver.cuLaunchKernel(function, workgroups, 1, 1, threads, 1, 1, 0, stream, parameters.data(),
                          nullptr);
  }

  const module::ModuleT& module;
  std::uint32_t limit = gridLimit();
  cuda::Gpu gpu;
  const cuda::Driver& driver = gpu.driver;
  cuda::Kernels kernels;
  Memory memory;
  cuda::Timeline timeline;
  std::mutex mutex;              ///< Guards the list of queues.
  std::deque<QueueState> queues; ///< Last, so that all work ends before anything is freed.
};

} // namespace

std::unique_ptr<Device> openCudaDevice(const module::ModuleT& module, unsigned ordinal) {
  checkWorkgroupSizes(module);
  try {
    return std::make_unique<CudaDevice>(module, ordinal);
  } catch (const cuda::Error& error) {
    throw module::InputError(fmt::format("cannot open GPU {}: {}", ordinal, error.what()));
  }
}

} // namespace irfarm::runtime
