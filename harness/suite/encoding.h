#pragma once

#include "harness/suite/problems.h"

#include <optional>
#include <string>
#include <string_view>

namespace irfarm::suite {

/// UTF-8 or UTF-16, as UTF-8 without a byte-order mark. Any other encoding would be a guess, and
/// raises `problems`.
std::string decodeText(std::string_view bytes, Problems& problems);

/// As UTF-8, or nothing if iconv lacks that encoding or the bytes are not in it.
std::optional<std::string> convertText(std::string bytes, const char* encoding);

} // namespace irfarm::suite
