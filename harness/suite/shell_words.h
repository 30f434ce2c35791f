#pragma once

#include "harness/suite/suite.h"

#include <string_view>

namespace irfarm::suite {

/// Splits at blanks and removes quoting as a POSIX shell does, but expands nothing. Throws
/// InputError for an unclosed quote.
Command shellWords(std::string_view line);

} // namespace irfarm::suite
