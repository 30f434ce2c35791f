#include "benchmarks/reductions.h"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <stdexcept>
#include <string>

namespace irfarm::benchmarks {
namespace {

void check(cudaError_t error) {
  if (error != cudaSuccess)
    throw std::runtime_error(std::string("CUB: ") + cudaGetErrorString(error));
}

template <typename T>
std::shared_ptr<T> allocate(std::size_t count, const T* contents = nullptr) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  std::shared_ptr<T> owner(data, [](T* used) { cudaFree(used); });
  if (contents)
    check(cudaMemcpy(data, contents, count * sizeof(T), cudaMemcpyHostToDevice));
  return owner;
}

std::shared_ptr<CUevent_st> createEvent() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return {event, cudaEventDestroy};
}

class CubSums final : public RowSums {
public:
  explicit CubSums(const Matrix& matrix)
      : rows(static_cast<int>(matrix.rows)), columns(static_cast<int>(matrix.columns)),
        input(allocate(std::size_t(rows) * columns, matrix.values)), output(allocate<float>(rows)) {
    std::vector<int> starts;
    for (int row = 0; row <= rows; ++row)
      starts.push_back(row * columns);
    offsets = allocate(starts.size(), starts.data());
    // Without scratch memory, CUB only says how much it needs.
    sum();
    scratch = allocate<char>(scratchBytes);
  }

  double time(int repeats) override {
    // The GPU is busy with this one while the host sends the rest, which hides their latency.
    sum();
    check(cudaEventRecord(start.get()));
    for (int repeat = 0; repeat < repeats; ++repeat)
      sum();
    check(cudaEventRecord(end.get()));
    check(cudaEventSynchronize(end.get()));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()));
    return 1e-3 * milliseconds;
  }

  std::vector<float> results() override {
    std::vector<float> sums(rows);
    check(cudaMemcpy(sums.data(), output.get(), rows * sizeof(float), cudaMemcpyDeviceToHost));
    return sums;
  }

private:
  void sum() {
    if (rows == 1)
      check(
          cub::DeviceReduce::Sum(scratch.get(), scratchBytes, input.get(), output.get(), columns));
    else
      check(cub::DeviceSegmentedReduce::Sum(scratch.get(), scratchBytes, input.get(), output.get(),
                                            rows, offsets.get(), offsets.get() + 1));
  }

  int rows, columns;
  std::shared_ptr<float> input, output;
  std::shared_ptr<int> offsets;
  std::shared_ptr<char> scratch;
  std::size_t scratchBytes = 0;
  std::shared_ptr<CUevent_st> start = createEvent(), end = createEvent();
};

} // namespace

RowSums* irfarmCubSums(const Matrix& matrix) { return new CubSums(matrix); }

} // namespace irfarm::benchmarks
