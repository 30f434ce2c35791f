#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/generate/generate.h"
#include "harness/generate/reference/npy.h"

namespace irfarm::generate {
namespace {

/// In units of the type's epsilon. Generated programs are exact, and their distinct values lie
/// much further apart than this.
constexpr double tolerance = 4;

bool matches(const ElementType& type, std::uint64_t expectedBits, std::uint64_t actualBits) {
  if (!type.isFloat || expectedBits == actualBits)
    return expectedBits == actualBits;
  const double expected = decodeFloat(type, expectedBits);
  const double actual = decodeFloat(type, actualBits);
  if (!std::isfinite(expected) || !std::isfinite(actual))
    return std::isnan(expected) && std::isnan(actual);
  const double epsilon = std::ldexp(1.0, 1 - type.exactBits);
  return std::abs(actual - expected) <= tolerance * epsilon * std::max(1.0, std::abs(expected));
}

std::string formatElement(const ElementType& type, std::uint64_t bits) {
  return type.isFloat ? fmt::to_string(decodeFloat(type, bits))
                      : fmt::to_string(decodeInteger(type, bits));
}

Shape unflatten(std::uint64_t index, const Shape& shape) {
  Shape position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    position[axis] = index % shape[axis];
  return position;
}

std::optional<std::string> compare(NpyReader& expected, NpyReader& actual) {
  const ElementType& type = expected.type();
  if (actual.type().name != type.name)
    return fmt::format("the element type is {}, expected {}", actual.type().name, type.name);
  if (actual.shape() != expected.shape())
    return fmt::format("the shape is {}, expected {}", formatShape(actual.shape()),
                       formatShape(expected.shape()));

  std::string first;
  std::uint64_t wrong = 0;
  for (std::uint64_t index = 0; index < expected.count(); ++index) {
    const std::uint64_t expectedBits = expected.next();
    const std::uint64_t actualBits = actual.next();
    if (!matches(type, expectedBits, actualBits) && wrong++ == 0)
      first = fmt::format("element [{}] is {}, expected {}",
                          fmt::join(unflatten(index, expected.shape()), ", "),
                          formatElement(type, actualBits), formatElement(type, expectedBits));
  }
  if (wrong == 0)
    return std::nullopt;
  return fmt::format("{} ({} of {} wrong)", first, wrong, expected.count());
}

} // namespace

std::optional<std::string> findMismatch(const std::filesystem::path& expected,
                                        const std::filesystem::path& actual) {
  NpyReader expectedReader(expected);
  try {
    NpyReader actualReader(actual);
    return compare(expectedReader, actualReader);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

} // namespace irfarm::generate
