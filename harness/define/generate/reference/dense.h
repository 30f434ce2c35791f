#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "harness/base/support/random.h"

namespace irfarm::generate {

using Extents = std::vector<std::size_t>;

/// A row-major tensor of whole numbers. Runnable programs compute only numbers that their element
/// type holds exactly, so this one type is the reference for all, in any order of evaluation.
struct Dense {
  /// All zeros.
  explicit Dense(Extents extents);

  std::int64_t& at(std::size_t row, std::size_t column) { return values[row * shape[1] + column]; }
  std::int64_t at(std::size_t row, std::size_t column) const {
    return values[row * shape[1] + column];
  }

  Extents shape;
  std::vector<std::int64_t> values;
};

/// Uniform from `low` to `high`, both included.
Dense randomDense(Extents shape, std::int64_t low, std::int64_t high, Random& random);

/// The matrix whose elements are `element(row, column)`: any elementwise op, broadcast or slice.
template <typename Function>
Dense tabulate(std::size_t rows, std::size_t columns, Function element) {
  Dense result({rows, columns});
  for (std::size_t row = 0; row < rows; ++row)
    for (std::size_t column = 0; column < columns; ++column)
      result.at(row, column) = element(row, column);
  return result;
}

Dense transpose(const Dense& matrix);
Dense matmul(const Dense& left, const Dense& right);

/// Folds away one axis of a tensor of any rank, starting from `initial`.
Dense reduce(const Dense& tensor, std::size_t axis, std::int64_t initial,
             const std::function<std::int64_t(std::int64_t, std::int64_t)>& combine);

} // namespace irfarm::generate
