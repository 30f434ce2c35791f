#pragma once

#include "runtime/executor/transfers.h"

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
  /// Counts the tensors that share a buffer, apart from a transfer's hold on it.
  class Storage;

  std::shared_ptr<Storage> storage; ///< Null in an empty register.
  module::Element element = module::Element::F32;
  std::vector<std::int64_t> shape;
};

/// Gives tensors value semantics on one device, through a command graph of its own. All the
/// executor's work goes through here. The calling thread runs the compute queue, so a failure is
/// thrown where it happens. Errors are ExecutionError.
class TensorStore {
public:
  explicit TensorStore(Device& device, const Setting& setting = {});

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

  /// Gives the token, which holds the result. `place` lives as long as the module.
  Tensor start(std::uint32_t number, const module::Transfer& transfer, const Tensor& source,
               std::string_view place);
  void done(const Tensor& token);

  /// Waits for the device to finish the compute queue.
  void finish();
  graph::Census census();
  std::optional<double> kernelSeconds();

  const Counters& counters() const { return totals; }

private:
  template <typename Work>
  void compute(graph::List<graph::Accessor> accessors, const Work& work);
  void fetch(const Tensor& tensor, std::size_t offset, std::span<std::uint8_t> target);
  void makeUnique(Tensor& tensor);

  Setting setting;
  graph::Graph graph;
  graph::DeviceId device;
  graph::QueueId queue;
  Transfers transfers;
  Counters totals;
  std::vector<graph::Accessor> operands; ///< Reused by each dispatch.
};

} // namespace irfarm::runtime
