#pragma once

#include "runtime/module/module.h"

namespace irfarm::runtime {

/// A tensor in host memory, row-major and little-endian. A scalar has no extents. An i1 is a byte
/// that holds 0 or 1.
struct Array {
  module::Element element = module::Element::F32;
  std::vector<std::int64_t> shape;
  std::vector<std::uint8_t> data;

  bool operator==(const Array&) const = default;
};

/// The value of an f16.
float widenHalf(std::uint16_t bits);
/// Rounds to the nearest, and ties to even.
std::uint16_t narrowToHalf(float value);

/// The same for a bf16.
float widenBfloat(std::uint16_t bits);
std::uint16_t narrowToBfloat(float value);

/// Nested lists, such as `[[1, 2], [3, 4]]`. Of a large array, only the ends of each dimension.
std::string formatElements(const Array& array);

} // namespace irfarm::runtime
