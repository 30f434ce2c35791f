#include "harness/define/generate/reference/dense.h"

#include <numeric>
#include <span>
#include <utility>

namespace irfarm::generate {
namespace {

std::size_t product(std::span<const std::size_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies());
}

} // namespace

Dense::Dense(Extents extents) : shape(std::move(extents)), values(product(shape)) {}

Dense randomDense(Extents shape, std::int64_t low, std::int64_t high, Random& random) {
  Dense result(std::move(shape));
  for (std::int64_t& value : result.values)
    value = low + static_cast<std::int64_t>(random.below(high - low + 1));
  return result;
}

Dense transpose(const Dense& matrix) {
  return tabulate(matrix.shape[1], matrix.shape[0],
                  [&](std::size_t row, std::size_t column) { return matrix.at(column, row); });
}

Dense matmul(const Dense& left, const Dense& right) {
  Dense result({left.shape[0], right.shape[1]});
  for (std::size_t row = 0; row < left.shape[0]; ++row)
    for (std::size_t inner = 0; inner < left.shape[1]; ++inner)
      for (std::size_t column = 0; column < right.shape[1]; ++column)
        result.at(row, column) += left.at(row, inner) * right.at(inner, column);
  return result;
}

Dense reduce(const Dense& tensor, std::size_t axis, std::int64_t initial,
             const std::function<std::int64_t(std::int64_t, std::int64_t)>& combine) {
  Extents kept = tensor.shape;
  kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(axis));
  Dense result(std::move(kept));
  result.values.assign(result.values.size(), initial);
  const std::size_t inner = product(std::span(tensor.shape).subspan(axis + 1));
  const std::size_t block = inner * tensor.shape[axis];
  for (std::size_t index = 0; index < tensor.values.size(); ++index) {
    std::int64_t& folded = result.values[index / block * inner + index % inner];
    folded = combine(folded, tensor.values[index]);
  }
  return result;
}

} // namespace irfarm::generate
