#include "harness/define/generate/reference/signature.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/define/generate/reference/npy.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::generate {
namespace {

/// All get the same, since a program mostly needs some of them to agree.
constexpr std::size_t dynamicExtent = 16;
constexpr double mostBytes = 1 << 30;

ArrayType parseType(std::string_view text) {
  constexpr std::string_view opening = "tensor<";
  const bool isTensor = text.starts_with(opening);
  const auto parts =
      split(isTensor ? text.substr(opening.size(), text.size() - opening.size() - 1) : text, 'x');
  const auto element = std::ranges::find(allElementTypes(), parts.back(), &ElementType::name);
  if (element == allElementTypes().end())
    throw InputError(fmt::format("no value can be made up for the type '{}'", printable(text)));
  ArrayType type{&*element, Extents(parts.size() - 1)};
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis)
    type.shape[axis] = parseNumber<std::size_t>(parts[axis]).value_or(dynamicExtent);
  return type;
}

std::vector<ArrayType> parseTypes(std::string_view list) {
  std::vector<ArrayType> types;
  if (!list.empty())
    for (const std::string_view each : split(list, ','))
      types.push_back(parseType(trim(each)));
  return types;
}

} // namespace

std::vector<Signature> parseSignatures(std::string_view text) {
  constexpr std::string_view arrow = ") -> (";
  std::vector<Signature> signatures;
  for (const std::string_view line : split(text, '\n')) {
    if (line.empty())
      continue;
    // From the right, since a name may hold anything.
    const std::size_t close = line.rfind(arrow);
    const std::size_t open = line.rfind('(', close);
    if (close == std::string_view::npos || open == std::string_view::npos || !line.ends_with(')'))
      throw InputError(fmt::format("'{}' is not a signature", printable(line.substr(0, 80))));
    const std::string_view results = line.substr(close + arrow.size());
    signatures.push_back({std::string(line.substr(0, open)),
                          parseTypes(line.substr(open + 1, close - open - 1)),
                          parseTypes(results.substr(0, results.size() - 1)).size()});
  }
  return signatures;
}

void writeSeededArray(const std::filesystem::path& path, const ArrayType& type, ValueRange range,
                      Random random) {
  const ElementType& element = *type.element;
  auto bytes = static_cast<double>(element.bytes);
  for (const std::size_t extent : type.shape)
    bytes *= static_cast<double>(extent);
  if (bytes > mostBytes)
    throw InputError(fmt::format("an argument has {}, and none over {} is made up",
                                 formatBytes(bytes), formatBytes(mostBytes)));
  writeNpy(path, element, type.shape, [&]() -> std::uint64_t {
    if (element.isFloat)
      return encodeFraction(element, 1 - ((1 - range.leastFloat) * random.unit()));
    return element.name == "i1"
               ? random.below(2)
               : range.leastWhole + random.below(range.mostWhole - range.leastWhole + 1);
  });
}

double finiteShare(const std::filesystem::path& array) {
  NpyReader reader(array);
  double finite = 0;
  for (std::uint64_t index = 0; index < reader.count(); ++index)
    finite += std::isfinite(decodeNumber(reader.type(), reader.next())) ? 1 : 0;
  return reader.count() == 0 ? 1 : finite / static_cast<double>(reader.count());
}

} // namespace irfarm::generate
