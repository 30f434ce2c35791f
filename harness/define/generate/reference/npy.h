#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include "harness/define/generate/reference/dense.h"
#include "harness/define/generate/reference/element_type.h"

namespace irfarm::generate {

/// "(3, 4)", "(3,)" or "()", as NumPy prints a shape.
std::string formatShape(const Extents& shape);

/// Writes version 1.0 of the format, little-endian. Throws std::system_error.
void writeNpy(const std::filesystem::path& path, const ElementType& type, const Dense& tensor);

/// As above, with the bit pattern of each element from `next`.
void writeNpy(const std::filesystem::path& path, const ElementType& type, const Extents& shape,
              const std::function<std::uint64_t()>& next);

/// Gives the elements of a `.npy` file of version 1 to 3, in row-major order.
class NpyReader {
public:
  /// Checks the header, and the file's length against it. Throws std::runtime_error, whose message
  /// names the file and its fault.
  explicit NpyReader(const std::filesystem::path& path);

  const ElementType& type() const { return *elements; }
  const Extents& shape() const { return extents; }
  std::uint64_t count() const { return elementCount; }

  /// The bit pattern of the next element. Throws as the constructor does.
  std::uint64_t next();

private:
  [[noreturn]] void fail(const std::string& fault) const;
  std::string read(std::size_t bytes);
  std::uint64_t readLittleEndian(std::size_t bytes);
  void parseHeader(std::string_view header);

  std::filesystem::path path;
  std::ifstream stream;
  const ElementType* elements = nullptr;
  Extents extents;
  std::uint64_t elementCount = 1;
  bool isColumnMajor = false;
  std::string data; ///< Read when the first element is asked for.
  std::uint64_t position = 0;
};

} // namespace irfarm::generate
