#pragma once

// One way to sum the rows of a matrix of floats. A single row is a full reduction.

#include <cstdint>
#include <memory>
#include <vector>

namespace irfarm::benchmarks {

struct Matrix {
  std::int64_t rows, columns;
  const float* values;
};

/// It holds its own copy of the matrix, on its device. Errors are std::runtime_error.
class RowSums {
public:
  virtual ~RowSums() = default;

  /// The seconds that `repeats` sums take, without transfers.
  virtual double time(int repeats) = 0;
  virtual std::vector<float> results() = 0;
};

/// Null if this Kokkos has no back end for the place.
std::unique_ptr<RowSums> kokkosSums(const Matrix& matrix, bool onGpu);

/// In a library of its own, which only nvcc can build. The caller owns the result.
extern "C" RowSums* irfarmCubSums(const Matrix& matrix);

} // namespace irfarm::benchmarks
