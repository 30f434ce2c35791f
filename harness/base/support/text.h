#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irfarm {

/// The pieces between separators, empty ones included. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
/// With `to` in place of every `from`.
std::string replaced(std::string text, std::string_view from, std::string_view to);

std::string_view trim(std::string_view text);

std::string lowerCase(std::string_view text);
std::string upperCase(std::string_view text);
bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words);
/// Whether it has only ASCII letters, digits and those signs, and is not empty.
bool isMadeOf(std::string_view text, std::string_view signs);

/// Nothing unless all of `text` is one.
template <class Number>
std::optional<Number> parseNumber(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

/// "; did you mean 'threshold'?" for the nearest candidate, or all of them when none is near.
std::string suggest(std::string_view name, std::span<const std::string> candidates);

/// One word, or a command, as a POSIX shell must be given it.
std::string shellQuote(std::string_view word);
std::string shellJoin(std::span<const std::string> words);
/// Splits at blanks and removes quoting as a POSIX shell does, but expands nothing. Throws
/// InputError for an unclosed quote.
std::vector<std::string> shellWords(const std::string& line);

/// Bytes in `encoding`, as UTF-8. Throws InputError with the line that is not in it.
std::string decodeText(std::string_view bytes, const std::string& encoding = "UTF-8");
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
