#pragma once

// A device runs the kernels of one module. Work goes to in-order queues, and may finish at any time
// between its submission and the next wait that covers it; events order work across queues. A
// device keeps the buffers of unfinished work alive, and must itself outlive all its buffers. Any
// thread may call it or drop a buffer, but each queue serves one thread at a time. A device may do
// the work in the calling thread, so overlap takes a thread for each queue. Sizes and offsets are
// in bytes.

#include "runtime/module/module.h"

#include <memory>
#include <optional>

namespace irfarm::runtime {

/// A program that fails while it runs.
struct ExecutionError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Uninitialised memory on a device.
class Buffer {
public:
  virtual ~Buffer() = default;
};

using BufferRef = std::shared_ptr<Buffer>;

enum class Queue : std::uint32_t {};
enum class Event : std::uint64_t {};

/// The spans need to last only until `launch` returns.
struct Launch {
  std::uint32_t kernel; ///< Its index in the module.
  std::span<const BufferRef> buffers;
  std::span<const std::uint64_t> scalars;
  std::string_view label; ///< Starts any error message, and lives as long as the module.
};

/// What each thread of a kernel takes on a GPU.
struct KernelUsage {
  int registers = 0;
  int localBytes = 0; ///< Spilled registers, and the stack.
};

class Device {
public:
  virtual ~Device() = default;

  /// Even an empty buffer has room for one element. Throws ExecutionError when memory runs out.
  virtual BufferRef allocate(std::size_t bytes) = 0;

  /// A part of `parent`, which it keeps alive. A kernel takes it only if `offset` is a multiple of
  /// module::bufferAlignment.
  virtual BufferRef window(const BufferRef& parent, std::size_t offset, std::size_t bytes) = 0;

  virtual Queue createQueue() = 0;

  /// `source` may be reused as soon as this returns.
  virtual void upload(Queue queue, std::span<const std::uint8_t> source, const BufferRef& target,
                      std::size_t offset) = 0;
  /// `target` is filled once the queue has passed this point.
  virtual void download(Queue queue, const BufferRef& source, std::size_t offset,
                        std::span<std::uint8_t> target) = 0;
  virtual void copy(Queue queue, const BufferRef& source, const BufferRef& target,
                    std::size_t bytes) = 0;

  /// A kernel's fault is thrown once as ExecutionError, here or by the first `synchronize` that
  /// covers it. The queue stays usable.
  virtual void launch(Queue queue, const Launch& launch) = 0;

  /// The event completes with all the work that is now in `queue`.
  virtual Event record(Queue queue) = 0;
  /// Holds back later work in `queue` until `event` completes.
  virtual void wait(Queue queue, Event event) = 0;
  /// Blocks the caller until `event` completes.
  virtual void synchronize(Event event) = 0;

  /// What the device's own clock has counted for the kernels of `queue` that it knows to have
  /// ended, as all have that a `synchronize` covered. Only a real GPU has such a clock.
  virtual std::optional<double> kernelSeconds(Queue) { return std::nullopt; }
  virtual KernelUsage usageOf(std::uint32_t /*kernel*/) { return {}; }
};

/// Opens the device that `module` was compiled for, and loads its kernels. The module must outlive
/// the device. `ordinal` counts the visible GPUs; other targets have any number of devices. Throws
/// module::InputError if this machine can't run it.
std::unique_ptr<Device> openDevice(const module::ModuleT& module, unsigned ordinal = 0);

/// The size of the kernel's grid for these scalars.
std::uint64_t workgroupCount(const module::KernelT& kernel, std::span<const std::uint64_t> scalars);

/// Throws ExecutionError unless `fault` is None.
void throwIfFaulted(module::Fault fault, const module::KernelT& kernel, std::string_view label);

} // namespace irfarm::runtime
