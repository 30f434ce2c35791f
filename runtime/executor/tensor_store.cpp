#include "runtime/executor/tensor_store.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace irfarm::runtime {

using graph::Mode;
using graph::Task;

class Tensor::Storage {
public:
  Storage(graph::Buffer buffer, std::size_t bytes, Counters& counters)
      : buffer(std::move(buffer)), bytes(bytes), counters(counters) {
    ++counters.allocations;
    counters.liveBytes += bytes;
    counters.peakBytes = std::max(counters.peakBytes, counters.liveBytes);
  }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { counters.liveBytes -= bytes; }

  const graph::Buffer buffer;
  const std::size_t bytes;
  std::optional<Transfers::InFlight> transfer; ///< Of a token.

private:
  Counters& counters;
};

namespace {

Tensor::Storage& storageOf(const Tensor& tensor) {
  if (!tensor.storage)
    throw ExecutionError("the bytecode uses an empty tensor register");
  return *tensor.storage;
}

std::size_t checkedByteSize(module::Element element, std::span<const std::int64_t> shape) {
  try {
    return module::byteSize(element, shape);
  } catch (const module::InputError& error) {
    throw ExecutionError(error.what());
  }
}

std::size_t byteOffset(const Tensor& tensor, std::span<const std::int64_t> indices) {
  auto isInside = [](std::int64_t index, std::int64_t extent) {
    return index >= 0 && index < extent;
  };
  if (!std::ranges::equal(indices, tensor.shape, isInside))
    throw ExecutionError(fmt::format("index [{}] is out of range for {}", fmt::join(indices, ", "),
                                     tensorTypeName(tensor.element, tensor.shape)));
  std::size_t offset = 0;
  for (std::size_t dim = 0; dim < indices.size(); ++dim)
    offset = offset * tensor.shape[dim] + indices[dim];
  return offset * byteWidth(tensor.element);
}

std::span<std::uint8_t> lowBytes(std::uint64_t& bits, module::Element element) {
  return {reinterpret_cast<std::uint8_t*>(&bits), byteWidth(element)};
}

} // namespace

TensorStore::TensorStore(Device& device, const Setting& setting)
    : setting(setting), graph({.legacyCleanup = setting.legacyCleanup}),
      device(graph.addDevice(device)), queue(graph.createQueue(this->device)),
      transfers(graph, this->device, setting) {}

template <typename Work>
void TensorStore::compute(graph::List<graph::Accessor> accessors, const Work& work) {
  graph.submit(queue, accessors, std::cref(work), graph::Runner::Caller);
}

Tensor TensorStore::allocate(module::Element element, std::vector<std::int64_t> shape) {
  std::size_t bytes = checkedByteSize(element, shape);
  return {std::make_shared<Tensor::Storage>(graph.createBuffer(bytes, device), bytes, totals),
          element, std::move(shape)};
}

Tensor TensorStore::upload(module::Element element, std::vector<std::int64_t> shape,
                           std::span<const std::uint8_t> data) {
  Tensor tensor = allocate(element, std::move(shape));
  compute({tensor.storage->buffer.access(Mode::Write)}, [&](const Task& task) {
    task.device().upload(task.queue(), data, task.buffers()[0], 0);
  });
  return tensor;
}

void TensorStore::fetch(const Tensor& tensor, std::size_t offset, std::span<std::uint8_t> target) {
  compute({storageOf(tensor).buffer.access(Mode::Read)}, [&](const Task& task) {
    task.device().download(task.queue(), task.buffers()[0], offset, target);
    task.synchronize();
  });
}

Array TensorStore::download(const Tensor& tensor) {
  Array array{tensor.element, tensor.shape, std::vector<std::uint8_t>(storageOf(tensor).bytes)};
  fetch(tensor, 0, array.data);
  return array;
}

void TensorStore::reshape(Tensor& tensor, std::vector<std::int64_t> shape) {
  if (checkedByteSize(tensor.element, shape) != storageOf(tensor).bytes)
    throw ExecutionError(fmt::format("{} and {} differ in their number of elements",
                                     tensorTypeName(tensor.element, tensor.shape),
                                     tensorTypeName(tensor.element, shape)));
  tensor.shape = std::move(shape);
}

std::uint64_t TensorStore::read(const Tensor& tensor, std::span<const std::int64_t> indices) {
  std::uint64_t bits = 0;
  fetch(tensor, byteOffset(tensor, indices), lowBytes(bits, tensor.element));
  return bits;
}

void TensorStore::write(Tensor& tensor, std::span<const std::int64_t> indices, std::uint64_t bits) {
  makeUnique(tensor);
  std::size_t offset = byteOffset(tensor, indices);
  compute({tensor.storage->buffer.access(Mode::ReadWrite)}, [&](const Task& task) {
    task.device().upload(task.queue(), lowBytes(bits, tensor.element), task.buffers()[0], offset);
  });
}

void TensorStore::dispatch(std::uint32_t kernel, std::vector<std::uint64_t>& scalars,
                           std::span<Tensor* const> inputs, std::span<Tensor* const> outputs,
                           std::string_view label) {
  for (Tensor* output : outputs)
    makeUnique(*output);
  operands.clear();
  for (auto [tensors, mode] : {std::pair(inputs, Mode::Read), std::pair(outputs, Mode::ReadWrite)})
    for (const Tensor* tensor : tensors) {
      operands.push_back(storageOf(*tensor).buffer.access(mode));
      scalars.insert(scalars.end(), tensor->shape.begin(), tensor->shape.end());
    }
  ++totals.dispatches;
  compute(operands, [&](const Task& task) {
    Launch launch{kernel, task.buffers(), scalars, label};
    if (!setting.timeline)
      return task.device().launch(task.queue(), launch);
    task.synchronize();
    std::optional<double> before = task.device().kernelSeconds(task.queue());
    auto turn = before ? std::unique_lock<std::mutex>() : setting.timeline->takeTurn();
    Timeline::Clock::time_point begin = Timeline::Clock::now();
    task.device().launch(task.queue(), launch);
    task.synchronize();
    std::optional<double> seconds = task.device().kernelSeconds(task.queue());
    if (seconds)
      *seconds -= before.value_or(0);
    setting.timeline->record({setting.replica}, kernel, begin, seconds);
  });
}

Tensor TensorStore::start(std::uint32_t number, const module::Transfer& transfer,
                          const Tensor& source, std::string_view place) {
  const graph::Buffer& buffer = storageOf(source).buffer;
  Transfers::Request request{number, transfer, place, source.element, source.shape};
  Tensor token = allocate(source.element, transfers.resultShape(request));
  ++totals.transfers;
  token.storage->transfer = transfers.start(request, buffer, token.storage->buffer);
  return token;
}

void TensorStore::done(const Tensor& token) {
  if (auto transfer = std::exchange(storageOf(token).transfer, std::nullopt))
    transfers.done(*transfer, queue);
}

void TensorStore::finish() { graph.wait(graph.submit(queue, {}, nullptr, graph::Runner::Caller)); }

graph::Census TensorStore::census() {
  graph.drain();
  return graph.census();
}

std::optional<double> TensorStore::kernelSeconds() {
  std::optional<double> seconds;
  compute({}, [&](const Task& task) { seconds = task.device().kernelSeconds(task.queue()); });
  return seconds;
}

void TensorStore::makeUnique(Tensor& tensor) {
  if (tensor.storage.use_count() == 1)
    return;
  const Tensor::Storage& original = storageOf(tensor);
  Tensor copy = allocate(tensor.element, tensor.shape);
  compute({original.buffer.access(Mode::Read), copy.storage->buffer.access(Mode::Write)},
          [&](const Task& task) {
            task.device().copy(task.queue(), task.buffers()[0], task.buffers()[1], original.bytes);
          });
  totals.copiedBytes += original.bytes;
  tensor = std::move(copy);
}

} // namespace irfarm::runtime
