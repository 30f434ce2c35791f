#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/define/generate/generate.h"
#include "harness/define/generate/reference/npy.h"

namespace irfarm::generate {
namespace {

struct Bounds {
  double relative = 0;
  double absolute = 0;
  double least = 0; ///< Of the magnitude that `relative` applies to.
};

/// Generated programs are exact, and their distinct values lie much further apart than this.
Bounds roundingOf(const ElementType& type) {
  return {.relative = type.isFloat ? std::ldexp(4.0, 1 - type.exactBits) : 0, .least = 1};
}

/// What summing in another order and fusing a multiply with an add can do to a deep model.
double usualTolerance(const ElementType& type) {
  if (!type.isFloat)
    return 0;
  if (type.bytes == 2)
    return type.name == "f16" ? 1e-2 : 5e-2;
  return type.bytes == 4 ? 1e-4 : 1e-9;
}

/// The median, since a mask's huge values would make a mean allow anything.
double typicalMagnitude(const fs::path& path) {
  NpyReader array(path);
  std::vector<double> magnitudes;
  for (std::uint64_t index = 0; index < array.count(); ++index)
    if (const double value = decodeNumber(array.type(), array.next());
        std::isnormal(value) && std::abs(value) < 1e30)
      magnitudes.push_back(std::abs(value));
  const auto middle = magnitudes.begin() + (std::ssize(magnitudes) / 2);
  std::ranges::nth_element(magnitudes, middle);
  return magnitudes.empty() ? 0 : *middle;
}

bool matches(double expected, double actual, Bounds bounds) {
  if (!std::isfinite(expected) || !std::isfinite(actual))
    return expected == actual || (std::isnan(expected) && std::isnan(actual));
  return std::abs(actual - expected) <=
         bounds.absolute + (bounds.relative * std::max(bounds.least, std::abs(expected)));
}
std::string formatElement(const ElementType& type, std::uint64_t bits) {
  return type.isFloat ? fmt::to_string(decodeFloat(type, bits))
                      : fmt::to_string(decodeInteger(type, bits));
}

Extents unflatten(std::uint64_t index, const Extents& shape) {
  Extents position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    position[axis] = index % shape[axis];
  return position;
}

std::optional<std::string> compare(NpyReader& expected, NpyReader& actual, Bounds bounds) {
  const ElementType& type = expected.type();
  // A double cannot tell large whole numbers apart.
  const bool isWhole =
      !type.isFloat && !actual.type().isFloat && bounds.relative == 0 && bounds.absolute == 0;
  if (actual.shape() != expected.shape())
    return fmt::format("the shape is {}, expected {}", formatShape(actual.shape()),
                       formatShape(expected.shape()));

  std::string first;
  std::uint64_t wrong = 0;
  for (std::uint64_t index = 0; index < expected.count(); ++index) {
    const std::uint64_t expectedBits = expected.next();
    const std::uint64_t actualBits = actual.next();
    const bool isRight =
        isWhole ? decodeInteger(type, expectedBits) == decodeInteger(actual.type(), actualBits)
                : matches(decodeNumber(type, expectedBits), decodeNumber(actual.type(), actualBits),
                          bounds);
    if (!isRight && wrong++ == 0)
      first = fmt::format(
          "element [{}] is {}, expected {}", fmt::join(unflatten(index, expected.shape()), ", "),
          formatElement(actual.type(), actualBits), formatElement(type, expectedBits));
  }
  if (wrong == 0)
    return std::nullopt;
  return fmt::format("{} ({} of {} wrong)", first, wrong, expected.count());
}

} // namespace

std::vector<fs::path> ofEachReplica(const fs::path& path, std::uint32_t replicas) {
  std::vector<fs::path> paths(path.native().find(replicaMark) == std::string::npos ? 1 : replicas);
  for (std::size_t replica = 0; replica < paths.size(); ++replica)
    paths[replica] = replaced(path, replicaMark, std::to_string(replica));
  return paths;
}

std::optional<std::string> findMismatch(const fs::path& expected, const fs::path& actual,
                                        const std::optional<Tolerance>& tolerance) {
  NpyReader expectedReader(expected);
  const ElementType& type = expectedReader.type();
  try {
    NpyReader actualReader(actual);
    if (!tolerance && actualReader.type().name != type.name)
      return fmt::format("the element type is {}, expected {}", actualReader.type().name,
                         type.name);
    if (!tolerance)
      return compare(expectedReader, actualReader, roundingOf(type));
    // NumPy often works out an answer in a wider type than the program's.
    Bounds bounds{tolerance->relative.value_or(
        std::max(usualTolerance(type), usualTolerance(actualReader.type())))};
    bounds.absolute =
        tolerance->absolute ? *tolerance->absolute : bounds.relative * typicalMagnitude(expected);
    return compare(expectedReader, actualReader, bounds);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

} // namespace irfarm::generate
