#pragma once

// Matching and quoting text that people typed.

#include <initializer_list>
#include <string>
#include <string_view>

namespace irfarm::exchange {

/// The start of a failure's message.
std::string briefMessage(std::string_view message);
/// In quotes for a message, and cut if it is long.
std::string cited(std::string_view text);
/// In lower case and without spaces, hyphens or underscores, to match words however they are typed.
std::string folded(std::string_view text);
/// Without the spaces around it, no-break ones included.
std::string_view stripped(std::string_view text);
bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words);

} // namespace irfarm::exchange
