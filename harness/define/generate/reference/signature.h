#pragma once

// Inputs for a program that comes without any.

#include "harness/define/generate/reference/dense.h"
#include "harness/define/generate/reference/element_type.h"

#include <filesystem>
#include <string>

namespace irfarm::generate {

struct ArrayType {
  const ElementType* element;
  Extents shape; ///< A dynamic extent has been given a size.
};

struct Signature {
  std::string function;
  std::vector<ArrayType> arguments;
  std::size_t results = 0;
};

/// Reads what `irfarm-run --signatures` prints, as "main(tensor<?x3xf32>, i64) -> (f32)" on each
/// line. Throws InputError.
std::vector<Signature> parseSignatures(std::string_view text);

/// What made-up values lie between.
struct ValueRange {
  double leastFloat; ///< Up to 1.
  std::int64_t leastWhole;
  std::int64_t mostWhole;
};

/// Throws InputError if it would be too large to be worth making up.
void writeSeededArray(const std::filesystem::path& path, const ArrayType& type, ValueRange range,
                      Random random);

/// Of its elements, the share that are neither NaN nor infinite. 1 if it has none.
double finiteShare(const std::filesystem::path& array);

} // namespace irfarm::generate
