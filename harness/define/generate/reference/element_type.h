#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace irfarm::generate {

/// An element type of runnable programs.
struct ElementType {
  std::string_view name;  ///< As MLIR spells it.
  std::string_view descr; ///< As a `.npy` header spells it.
  std::size_t bytes;
  bool isFloat;
  int exactBits; ///< Every whole number of magnitude below 2^exactBits is a value of the type.
};

/// Those that generated programs use.
std::span<const ElementType> elementTypes();

/// Those, and the others that a user's program may have.
std::span<const ElementType> allElementTypes();
/// Throws std::invalid_argument.
const ElementType& elementType(std::string_view name);

/// The bit pattern of a whole number that the type holds exactly.
std::uint64_t encodeWhole(const ElementType& type, std::int64_t value);
/// The bit pattern of a value of a float type near `value`, which is between -1 and 1.
std::uint64_t encodeFraction(const ElementType& type, double value);

double decodeFloat(const ElementType& type, std::uint64_t bits);
std::int64_t decodeInteger(const ElementType& type, std::uint64_t bits);
double decodeNumber(const ElementType& type, std::uint64_t bits);

} // namespace irfarm::generate
