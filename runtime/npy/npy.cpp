#include "runtime/npy/npy.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <fmt/format.h>

namespace irfarm::runtime {
namespace {

using module::InputError;

/// NumPy's own limit.
constexpr std::size_t maxDimensions = 64;
/// What version 1 can hold. Only record types need more.
constexpr std::size_t maxHeaderBytes = 0xffff;
/// In the order of module::Element. NumPy has no bf16, and ml_dtypes saves one as two raw bytes.
constexpr std::array<std::string_view, 9> typeCodes{"b1", "i1", "i2", "i4", "i8",
                                                    "f2", "f4", "f8", "V2"};

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

/// The header from the value of `key` on. It is a Python dictionary.
std::string_view valueOf(std::string_view header, std::string_view key) {
  std::size_t at = header.find(key);
  at = at == std::string_view::npos ? at : header.find(':', at);
  if (at == std::string_view::npos)
    throw InputError(fmt::format("the .npy header has no '{}'", key));
  return skip(header.substr(at + 1), " ");
}

std::vector<std::int64_t> parseShape(std::string_view text) {
  std::vector<std::int64_t> shape;
  if (!text.starts_with('('))
    throw InputError("the .npy header has a malformed shape");
  // Python 2 wrote an L after long integers.
  for (text = skip(text.substr(1), " "); !text.starts_with(')'); text = skip(text, "L, ")) {
    auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (error != std::errc())
      throw InputError("the .npy header has a malformed shape");
    if (shape.size() > maxDimensions)
      throw InputError(fmt::format("the .npy file has more than {} dimensions", maxDimensions));
    text.remove_prefix(end - text.data());
  }
  return shape;
}

bool isColumnMajor(std::string_view header) {
  std::string_view order = valueOf(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False"))
    throw InputError("the .npy header's fortran_order is neither True nor False");
  return order.starts_with("True");
}

/// Short, and safe on a terminal.
std::string shown(std::string_view text) {
  std::string start(text.substr(0, 40));
  std::ranges::replace_if(start, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return start;
}

std::vector<std::uint8_t> toRowMajor(const Array& columnMajor) {
  const auto& shape = columnMajor.shape;
  std::size_t width = byteWidth(columnMajor.element);
  std::vector<std::size_t> strides(shape.size(), width);
  for (std::size_t dim = 1; dim < shape.size(); ++dim)
    strides[dim] = strides[dim - 1] * shape[dim - 1];
  std::vector<std::uint8_t> data(columnMajor.data.size());
  std::vector<std::int64_t> index(shape.size());
  std::size_t from = 0;
  for (std::size_t to = 0; to < data.size(); to += width) {
    std::memcpy(&data[to], &columnMajor.data[from], width);
    for (std::size_t dim = shape.size(); dim-- > 0;) {
      from += strides[dim];
      if (++index[dim] < shape[dim])
        break;
      from -= strides[dim] * shape[dim];
      index[dim] = 0;
    }
  }
  return data;
}

} // namespace

Array decodeNpy(std::string_view bytes) {
  if (!bytes.starts_with(npyMagic))
    throw InputError("not an .npy file; numpy.save writes those");
  auto take = [&](std::size_t count) {
    if (bytes.size() < count)
      throw InputError("the .npy file is truncated inside its header");
    bytes.remove_prefix(count);
    return std::string_view(bytes.data() - count, count);
  };
  int version = static_cast<std::uint8_t>(take(npyMagic.size() + 2)[npyMagic.size()]);
  if (version < 1 || version > 3)
    throw InputError(fmt::format(".npy version {} is not one of 1 to 3", version));
  std::uint32_t headerBytes = 0;
  std::string_view length = take(version == 1 ? 2 : 4);
  std::memcpy(&headerBytes, length.data(), length.size());
  if (headerBytes > maxHeaderBytes)
    throw InputError(fmt::format("the .npy header has more than {} bytes", maxHeaderBytes));
  std::string_view header = take(headerBytes);

  std::string_view descr = skip(valueOf(header, "descr"), "'\"");
  descr = descr.starts_with('[') ? "record" : descr.substr(0, descr.find_first_of("'\""));
  const auto* code = std::ranges::find(typeCodes, skip(descr, "<>|="));
  if (code == typeCodes.end())
    throw InputError(fmt::format("dtype '{}' is not bool, a signed integer or a float of up to 64 "
                                 "bits",
                                 shown(descr)));

  Array array{static_cast<module::Element>(code - typeCodes.begin()),
              parseShape(valueOf(header, "shape"))};
  std::size_t size = module::byteSize(array.element, array.shape);
  if (bytes.size() != size)
    throw InputError(fmt::format("the .npy file has {} bytes of data, and a {} needs {}",
                                 bytes.size(), tensorTypeName(array.element, array.shape), size));
  array.data.assign(bytes.begin(), bytes.end());
  if (descr.starts_with('>'))
    for (auto at = array.data.begin(); at != array.data.end(); at += byteWidth(array.element))
      std::reverse(at, at + byteWidth(array.element));
  if (array.element == module::Element::I1)
    for (std::uint8_t& flag : array.data)
      flag = flag != 0;
  if (isColumnMajor(header))
    array.data = toRowMajor(array);
  return array;
}

std::string encodeNpy(const Array& array) {
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  byteWidth(array.element) == 1 ? '|' : '<',
                  typeCodes.at(static_cast<std::size_t>(array.element)),
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  // The data starts at a multiple of 64 bytes, after a newline.
  header.append(63 - (npyMagic.size() + 4 + header.size()) % 64, ' ').push_back('\n');
  std::string bytes(npyMagic);
  bytes += {1, 0, static_cast<char>(header.size() & 255), static_cast<char>(header.size() >> 8)};
  bytes += header;
  return bytes.append(array.data.begin(), array.data.end());
}

} // namespace irfarm::runtime
