#pragma once

#include "harness/suite/problems.h"

#include <string>
#include <string_view>

namespace irfarm::suite {

/// UTF-8 or UTF-16, as UTF-8 without a byte-order mark. Any other encoding would be a guess, and
/// raises `problems`.
std::string decodeText(std::string_view bytes, Problems& problems);

} // namespace irfarm::suite
