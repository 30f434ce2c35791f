#pragma once

// Matching and quoting text that people typed.

#include "harness/base/support/text.h"

#include <string>
#include <string_view>

namespace irfarm::exchange {

/// The start of a failure's message.
std::string briefMessage(std::string_view message);
/// In quotes for a message, and cut if it is long.
std::string cited(std::string_view text);
/// In lower case and without spaces, hyphens or underscores, to match words however they are typed.
std::string folded(std::string_view text);
} // namespace irfarm::exchange
