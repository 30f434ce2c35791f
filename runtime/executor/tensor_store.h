#pragma once

#include "runtime/devices/device.h"
#include "runtime/npy/array.h"

namespace irfarm::runtime {

/// Exact, and the same on every run with the same inputs.
struct Counters {
  std::uint64_t dispatches = 0;
  std::uint64_t transfers = 0;
  std::uint64_t allocations = 0;
  std::uint64_t copiedBytes = 0; ///< By updates of shared tensors.
  std::uint64_t liveBytes = 0;
  std::uint64_t peakBytes = 0;
};

/// A value in a tensor register. Copies share their storage. It must not outlive its TensorStore.
struct Tensor {
  /// Counts the tensors that share a buffer, apart from the device's own hold on it.
  class Storage;

  std::shared_ptr<Storage> storage; ///< Null in an empty register.
  module::Element element = module::Element::F32;
  std::vector<std::int64_t> shape;
};

/// Gives tensors value semantics on one in-order queue of a device. All the executor's work goes
/// through here. Errors are ExecutionError.
class TensorStore {
public:
  explicit TensorStore(Device& device) : device(device), queue(device.createQueue()) {}

  Tensor allocate(module::Element element, std::vector<std::int64_t> shape);
  Tensor upload(module::Element element, std::vector<std::int64_t> shape,
                std::span<const std::uint8_t> data);
  Array download(const Tensor& tensor);

  void reshape(Tensor& tensor, std::vector<std::int64_t> shape);
  std::uint64_t read(const Tensor& tensor, std::span<const std::int64_t> indices);
  void write(Tensor& tensor, std::span<const std::int64_t> indices, std::uint64_t bits);

  /// Adds the tensors' extents to `scalars`, and updates `outputs` in place.
  void dispatch(std::uint32_t kernel, std::vector<std::uint64_t>& scalars,
                std::span<Tensor* const> inputs, std::span<Tensor* const> outputs,
                std::string_view label);

  /// With one replica, every kind of transfer is a copy.
  Tensor transfer(const module::Transfer& transfer, const Tensor& source);

  /// Waits for all submitted work.
  void finish() { device.synchronize(device.record(queue)); }

  const Counters& counters() const { return totals; }

private:
  Tensor duplicate(const Tensor& tensor);
  void makeUnique(Tensor& tensor);

  Device& device;
  Queue queue;
  Counters totals;
  std::vector<BufferRef> buffers; ///< Reused by each dispatch.
};

} // namespace irfarm::runtime
