#include "harness/define/generate/reference/npy.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>

#include "harness/base/support/files.h"
#include "harness/base/support/text.h"

namespace irfarm::generate {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t maxHeaderBytes = 0xffff;
constexpr std::size_t maxDimensions = 64; ///< NumPy's own limit.

void appendLittleEndian(std::string& bytes, std::uint64_t value, std::size_t count) {
  for (std::size_t byte = 0; byte < count; ++byte)
    bytes.push_back(static_cast<char>(value >> (8 * byte)));
}

std::uint64_t littleEndian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t byte = 0; byte < bytes.size(); ++byte)
    value |= std::uint64_t{static_cast<unsigned char>(bytes[byte])} << (8 * byte);
  return value;
}

/// The value of `key` in the header's Python dictionary, without its quotes or parentheses.
std::optional<std::string_view> field(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos)
    return std::nullopt;
  std::string_view value = trim(header.substr(colon + 1));
  std::string_view closers = ",}";
  if (value.starts_with('(') || value.starts_with('\'') || value.starts_with('"')) {
    closers = value.starts_with('(') ? ")" : "'\"";
    value.remove_prefix(1);
  }
  const std::size_t end = value.find_first_of(closers);
  if (end == std::string_view::npos)
    return std::nullopt;
  return trim(value.substr(0, end));
}

std::optional<Extents> parseExtents(std::string_view text) {
  Extents shape;
  if (text.empty())
    return shape;
  if (text.ends_with(','))
    text.remove_suffix(1);
  for (std::string_view piece : split(text, ',')) {
    piece = trim(piece);
    const auto [stop, error] =
        std::from_chars(piece.data(), piece.data() + piece.size(), shape.emplace_back());
    if (error != std::errc() || stop != piece.data() + piece.size())
      return std::nullopt;
  }
  return shape;
}

std::string headerOf(const ElementType& type, const Extents& shape) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}",
                                   type.descr, formatShape(shape));
  // The elements start at a multiple of 64, after the magic, version, length and header.
  header.append(63 - (magic.size() + 4 + header.size()) % 64, ' ');
  header += '\n';

  std::string bytes(magic);
  appendLittleEndian(bytes, 1, 2);
  appendLittleEndian(bytes, header.size(), 2);
  bytes += header;
  return bytes;
}

} // namespace

std::string formatShape(const Extents& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

void writeNpy(const fs::path& path, const ElementType& type, const Dense& tensor) {
  std::string bytes = headerOf(type, tensor.shape);
  for (const std::int64_t value : tensor.values)
    appendLittleEndian(bytes, encodeWhole(type, value), type.bytes);
  writeFile(path, bytes);
}

void writeNpy(const fs::path& path, const ElementType& type, const Extents& shape,
              const std::function<std::uint64_t()>& next) {
  std::string bytes = headerOf(type, shape);
  for (std::size_t left =
           std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
       left > 0; --left)
    appendLittleEndian(bytes, next(), type.bytes);
  writeFile(path, bytes);
}

NpyReader::NpyReader(const fs::path& path) : path(path) {
  // This refuses all but regular files, so a pipe cannot block the reads.
  std::error_code error;
  const std::uintmax_t fileBytes = fs::file_size(path, error);
  if (error)
    fail("cannot be read: " + error.message());
  stream.open(path, std::ios::binary);
  if (!stream)
    fail("cannot be opened");

  if (fileBytes < magic.size() || read(magic.size()) != magic)
    fail(fileBytes == 0 ? "is empty" : "is not a .npy file");
  const std::uint64_t version = readLittleEndian(2) & 0xff;
  if (version < 1 || version > 3)
    fail(fmt::format("has .npy version {}, not 1 to 3", version));
  const std::uint64_t headerBytes = readLittleEndian(version == 1 ? 2 : 4);
  if (headerBytes > maxHeaderBytes)
    fail(fmt::format("has a damaged header, of more than {} bytes", maxHeaderBytes));
  parseHeader(read(headerBytes));

  std::uint64_t wanted = elements->bytes;
  for (const std::size_t extent : extents)
    if (__builtin_mul_overflow(wanted, extent, &wanted))
      fail("has a damaged header");
  const std::uint64_t present = fileBytes - static_cast<std::uint64_t>(stream.tellg());
  if (present != wanted)
    fail(fmt::format("is {}: shape {} takes {} bytes, and it has {}",
                     present < wanted ? "truncated" : "too long", formatShape(extents), wanted,
                     present));
  elementCount = wanted / elements->bytes;
}

void NpyReader::parseHeader(std::string_view header) {
  const auto descr = field(header, "descr");
  const auto order = field(header, "fortran_order");
  const auto shapeText = field(header, "shape");
  const auto shape = shapeText ? parseExtents(*shapeText) : std::nullopt;
  if (!descr || !shape || (order != "False" && order != "True"))
    fail("has a damaged header");
  extents = *shape;
  if (extents.size() > maxDimensions)
    fail(fmt::format("has more than {} dimensions", maxDimensions));
  isColumnMajor = order == "True";

  // A type without a byte order is marked with either sign.
  const auto types = allElementTypes();
  const auto found = std::ranges::find_if(types, [&](const ElementType& type) {
    return type.descr == *descr ||
           (descr->starts_with('|') && type.descr.substr(1) == descr->substr(1));
  });
  if (found == types.end())
    fail(fmt::format("has the unsupported element type '{}'", printable(*descr)));
  elements = &*found;
}

std::uint64_t NpyReader::next() {
  if (position == 0)
    data = read(elementCount * elements->bytes);
  std::uint64_t place = position++;
  if (isColumnMajor) {
    std::uint64_t rest = std::exchange(place, 0);
    for (std::size_t axis = extents.size(); axis-- > 0; rest /= extents[axis])
      place = (place * extents[axis]) + (rest % extents[axis]);
  }
  return littleEndian(std::string_view(data).substr(place * elements->bytes, elements->bytes));
}

void NpyReader::fail(const std::string& fault) const {
  throw std::runtime_error(fmt::format("{} {}", path.string(), fault));
}

std::string NpyReader::read(std::size_t bytes) {
  std::string text(bytes, '\0');
  if (!stream.read(text.data(), static_cast<std::streamsize>(bytes)))
    fail("is truncated");
  return text;
}

std::uint64_t NpyReader::readLittleEndian(std::size_t bytes) { return littleEndian(read(bytes)); }

} // namespace irfarm::generate
