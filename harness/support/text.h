#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irfarm {

/// The pieces between separators, empty ones included. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);

/// "; did you mean 'threshold'?" for the nearest candidate, or all of them when none is near.
std::string suggest(std::string_view name, std::span<const std::string> candidates);

/// One word, or a command, as a POSIX shell must be given it.
std::string shellQuote(std::string_view word);
std::string shellJoin(std::span<const std::string> words);

/// Valid UTF-8 without NUL: any other byte becomes U+FFFD.
std::string validUtf8(std::string_view text);
/// The last `bytes` at most, as valid UTF-8, and from the start of a line if one is near.
std::string endOf(std::string_view text, std::size_t bytes);
/// Safe on one line of a terminal: control characters are spelled out, as \x1b.
std::string printable(std::string_view text);
/// The columns that it takes on a terminal.
std::size_t displayWidth(std::string_view text);

std::string formatSeconds(double seconds); ///< "412 µs", "1.58 s", "3 min 20 s"
std::string formatBytes(double bytes);     ///< "11.9 MiB"
/// "1 case", "3 cases"
std::string countOf(std::size_t count, std::string_view noun);

} // namespace irfarm
