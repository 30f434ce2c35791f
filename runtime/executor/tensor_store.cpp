#include "runtime/executor/tensor_store.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::runtime {

class Tensor::Storage {
public:
  Storage(BufferRef buffer, std::size_t bytes, Counters& counters)
      : buffer(std::move(buffer)), bytes(bytes), counters(counters) {
    ++counters.allocations;
    counters.liveBytes += bytes;
    counters.peakBytes = std::max(counters.peakBytes, counters.liveBytes);
  }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { counters.liveBytes -= bytes; }

  const BufferRef buffer;
  const std::size_t bytes;

private:
  Counters& counters;
};

namespace {

const Tensor::Storage& storageOf(const Tensor& tensor) {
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

Tensor TensorStore::allocate(module::Element element, std::vector<std::int64_t> shape) {
  std::size_t bytes = checkedByteSize(element, shape);
  return {std::make_shared<Tensor::Storage>(device.allocate(bytes), bytes, totals), element,
          std::move(shape)};
}

Tensor TensorStore::upload(module::Element element, std::vector<std::int64_t> shape,
                           std::span<const std::uint8_t> data) {
  Tensor tensor = allocate(element, std::move(shape));
  device.upload(queue, data, tensor.storage->buffer, 0);
  return tensor;
}

Array TensorStore::download(const Tensor& tensor) {
  Array array{tensor.element, tensor.shape, std::vector<std::uint8_t>(storageOf(tensor).bytes)};
  device.download(queue, tensor.storage->buffer, 0, array.data);
  finish();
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
  device.download(queue, storageOf(tensor).buffer, byteOffset(tensor, indices),
                  lowBytes(bits, tensor.element));
  finish();
  return bits;
}

void TensorStore::write(Tensor& tensor, std::span<const std::int64_t> indices, std::uint64_t bits) {
  makeUnique(tensor);
  device.upload(queue, lowBytes(bits, tensor.element), tensor.storage->buffer,
                byteOffset(tensor, indices));
}

void TensorStore::dispatch(std::uint32_t kernel, std::vector<std::uint64_t>& scalars,
                           std::span<Tensor* const> inputs, std::span<Tensor* const> outputs,
                           std::string_view label) {
  for (Tensor* output : outputs)
    makeUnique(*output);
  buffers.clear();
  for (std::span<Tensor* const> tensors : {inputs, outputs})
    for (const Tensor* tensor : tensors) {
      buffers.push_back(storageOf(*tensor).buffer);
      scalars.insert(scalars.end(), tensor->shape.begin(), tensor->shape.end());
    }
  ++totals.dispatches;
  device.launch(queue, {kernel, buffers, scalars, label});
  buffers.clear();
}

Tensor TensorStore::transfer(const module::Transfer& transfer, const Tensor& source) {
  if (transfer.extent() != module::dynamicExtent &&
      source.shape.at(transfer.dimension()) != transfer.extent())
    throw ExecutionError(
        fmt::format("on one replica, dimension {} of its result is {}, and must be {}",
                    transfer.dimension(), source.shape[transfer.dimension()], transfer.extent()));
  ++totals.transfers;
  return duplicate(source);
}

Tensor TensorStore::duplicate(const Tensor& tensor) {
  const Tensor::Storage& original = storageOf(tensor);
  Tensor copy = allocate(tensor.element, tensor.shape);
  device.copy(queue, original.buffer, copy.storage->buffer, original.bytes);
  return copy;
}

void TensorStore::makeUnique(Tensor& tensor) {
  if (tensor.storage.use_count() == 1)
    return;
  tensor = duplicate(tensor);
  totals.copiedBytes += tensor.storage->bytes;
}

} // namespace irfarm::runtime
