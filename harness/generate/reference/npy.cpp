#include "harness/generate/reference/npy.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/files.h"
#include "harness/support/text.h"

namespace irfarm::generate {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t maxHeaderBytes = 0xffff;
constexpr std::size_t maxDimensions = 64; ///< NumPy's own limit.

void appendLittleEndian(std::string& bytes, std::uint64_t value, std::size_t count) {
  for (std::size_t byte = 0; byte < count; ++byte)
    bytes.push_back(static_cast<char>(value >> (8 * byte)));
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

std::optional<Shape> parseShape(std::string_view text) {
  Shape shape;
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

} // namespace

std::string formatShape(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

void writeNpy(const fs::path& path, const ElementType& type, const Dense& tensor) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}",
                                   type.descr, formatShape(tensor.shape));
  // The elements start at a multiple of 64, after the magic, version, length and header.
  header.append(63 - (magic.size() + 4 + header.size()) % 64, ' ');
  header += '\n';

  std::string bytes(magic);
  appendLittleEndian(bytes, 1, 2);
  appendLittleEndian(bytes, header.size(), 2);
  bytes += header;
  for (const std::int64_t value : tensor.values)
    appendLittleEndian(bytes, encodeWhole(type, value), type.bytes);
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
  const auto shape = shapeText ? parseShape(*shapeText) : std::nullopt;
  if (!descr || !shape || (order != "False" && order != "True"))
    fail("has a damaged header");
  extents = *shape;
  if (extents.size() > maxDimensions)
    fail(fmt::format("has more than {} dimensions", maxDimensions));
  if (order == "True" && extents.size() > 1)
    fail("is in column-major order, not row-major");

  const auto types = elementTypes();
  const auto found = std::ranges::find(types, *descr, &ElementType::descr);
  if (found == types.end())
    fail(fmt::format("has the unsupported element type '{}'", printable(*descr)));
  elements = &*found;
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

std::uint64_t NpyReader::readLittleEndian(std::size_t bytes) {
  const std::string text = read(bytes);
  std::uint64_t value = 0;
  for (std::size_t byte = 0; byte < bytes; ++byte)
    value |= std::uint64_t{static_cast<unsigned char>(text[byte])} << (8 * byte);
  return value;
}

} // namespace irfarm::generate
