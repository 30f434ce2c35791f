#pragma once

#include "runtime/npy/array.h"

namespace irfarm::runtime {

inline constexpr std::string_view npyMagic = "\x93NUMPY";

/// Reads NumPy's format, versions 1 to 3, in either byte order and either element order. Takes
/// bool, signed integers and floats. Throws module::InputError.
Array decodeNpy(std::string_view bytes);

std::string encodeNpy(const Array& array);

} // namespace irfarm::runtime
