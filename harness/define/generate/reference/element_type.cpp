#include "harness/define/generate/reference/element_type.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

namespace irfarm::generate {
namespace {

// C++20 has no half type: a sign bit, 5 bits of exponent with a bias of 15, and 10 of fraction.
std::uint64_t encodeHalf(std::int64_t value) {
  if (value == 0)
    return 0;
  const auto magnitude = static_cast<std::uint64_t>(std::abs(value));
  const auto exponent = static_cast<std::uint64_t>(std::bit_width(magnitude)) - 1;
  return (value < 0 ? 0x8000 : 0) | (exponent + 15) << 10 | (magnitude << 10 >> exponent & 0x3ff);
}

double decodeHalf(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 0x1f);
  const auto fraction = static_cast<double>(bits & 0x3ff);
  const double sign = (bits & 0x8000) != 0 ? -1 : 1;
  if (exponent == 0x1f)
    return fraction == 0 ? sign * std::numeric_limits<double>::infinity()
                         : std::numeric_limits<double>::quiet_NaN();
  return sign *
         (exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25));
}

} // namespace

std::span<const ElementType> elementTypes() { return allElementTypes().first(5); }

std::span<const ElementType> allElementTypes() {
  static constexpr auto types = std::to_array<ElementType>({
      {"f16", "<f2", 2, true, 11},
      {"f32", "<f4", 4, true, 24},
      {"f64", "<f8", 8, true, 53},
      {"i32", "<i4", 4, false, 31},
      {"i64", "<i8", 8, false, 63},
      {"bf16", "<V2", 2, true, 8},
      {"i1", "|b1", 1, false, 1},
      {"i8", "|i1", 1, false, 7},
      {"i16", "<i2", 2, false, 15},
  });
  return types;
}

const ElementType& elementType(std::string_view name) {
  for (const ElementType& type : allElementTypes())
    if (type.name == name)
      return type;
  throw std::invalid_argument("unknown element type " + std::string(name));
}

std::uint64_t encodeWhole(const ElementType& type, std::int64_t value) {
  if (!type.isFloat)
    return static_cast<std::uint64_t>(value);
  if (type.bytes == 2)
    return encodeHalf(value);
  return type.bytes == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                         : std::bit_cast<std::uint64_t>(static_cast<double>(value));
}

std::uint64_t encodeFraction(const ElementType& type, double value) {
  constexpr std::uint64_t halfExponent = 1 << 10;
  if (type.name == "f16") {
    const std::uint64_t scaled = encodeHalf(std::llround(std::ldexp(value, 10)));
    return scaled == 0 ? 0 : scaled - (10 * halfExponent);
  }
  if (type.bytes == 8)
    return std::bit_cast<std::uint64_t>(value);
  return std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> (32 - (8 * type.bytes));
}

double decodeNumber(const ElementType& type, std::uint64_t bits) {
  return type.isFloat ? decodeFloat(type, bits) : static_cast<double>(decodeInteger(type, bits));
}

double decodeFloat(const ElementType& type, std::uint64_t bits) {
  if (type.name == "bf16")
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
  if (type.bytes == 2)
    return decodeHalf(bits);
  return type.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                         : std::bit_cast<double>(bits);
}

std::int64_t decodeInteger(const ElementType& type, std::uint64_t bits) {
  const std::size_t unused = 64 - 8 * type.bytes;
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

} // namespace irfarm::generate
