#include "runtime/npy/array.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <fmt/core.h>

namespace irfarm::runtime {
namespace {

constexpr std::size_t printedInFull = 1000;
constexpr std::int64_t printedAtEachEnd = 3;

template <typename T>
T elementAt(const Array& array, std::int64_t index) {
  T value;
  std::memcpy(&value, array.data.data() + index * sizeof(T), sizeof(T));
  return value;
}

std::string formatElement(const Array& array, std::int64_t index) {
  switch (array.element) {
  case module::Element::I1:
    return array.data[index] ? "true" : "false";
  case module::Element::I8:
    return std::to_string(elementAt<std::int8_t>(array, index));
  case module::Element::I16:
    return std::to_string(elementAt<std::int16_t>(array, index));
  case module::Element::I32:
    return std::to_string(elementAt<std::int32_t>(array, index));
  case module::Element::I64:
    return std::to_string(elementAt<std::int64_t>(array, index));
  case module::Element::F16:
    return fmt::format("{:.5g}", widenHalf(elementAt<std::uint16_t>(array, index)));
  case module::Element::BF16:
    return fmt::format("{:.4g}", widenBfloat(elementAt<std::uint16_t>(array, index)));
  case module::Element::F32:
    return fmt::format("{}", elementAt<float>(array, index));
  case module::Element::F64:
    return fmt::format("{}", elementAt<double>(array, index));
  }
  return {};
}

std::string formatFrom(const Array& array, std::size_t dim, std::int64_t prefix) {
  if (dim == array.shape.size())
    return formatElement(array, prefix);
  std::int64_t extent = array.shape[dim];
  bool elides =
      array.data.size() > printedInFull * byteWidth(array.element) && extent > 2 * printedAtEachEnd;
  std::string text = "[";
  for (std::int64_t index = 0; index < extent; ++index) {
    if (index > 0)
      text += ", ";
    if (elides && index == printedAtEachEnd) {
      text += "..., ";
      index = extent - printedAtEachEnd;
    }
    text += formatFrom(array, dim + 1, prefix * extent + index);
  }
  return text + "]";
}

} // namespace

float widenHalf(std::uint16_t bits) {
  int exponent = bits >> 10 & 31;
  auto fraction = static_cast<float>(bits & 1023);
  float magnitude = exponent == 0   ? std::ldexp(fraction, -24)
                    : exponent < 31 ? std::ldexp(fraction + 1024, exponent - 25)
                    : fraction == 0 ? INFINITY
                                    : NAN;
  return bits >> 15 ? -magnitude : magnitude;
}

std::uint16_t narrowToHalf(float value) {
  int sign = std::signbit(value) ? 0x8000 : 0;
  float magnitude = std::fabs(value);
  if (!(magnitude < 65520))
    return sign | (std::isnan(value) ? 0x7e00 : 0x7c00);
  int exponent = std::ilogb(std::max(magnitude, 0x1p-14F));
  // The leading bit, and any carry from rounding, add to the exponent's field.
  auto significand = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign | (((exponent + 14) << 10) + significand);
}

float widenBfloat(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

std::uint16_t narrowToBfloat(float value) {
  auto bits = std::bit_cast<std::uint32_t>(value);
  return (std::isnan(value) ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

std::string formatElements(const Array& array) {
  return array.data.empty() ? "[]" : formatFrom(array, 0, 0);
}

} // namespace irfarm::runtime
