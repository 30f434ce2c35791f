#include "harness/support/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <clocale>
#include <cmath>
#include <cstdint>
#include <cwchar>
#include <fmt/format.h>
#include <numeric>

namespace irfarm {
namespace {

std::size_t editDistance(std::string_view from, std::string_view to) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (lower(letter) != lower(to[column - 1]));
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

bool isContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

/// The length of the well-formed sequence that starts `text`, or 0.
std::size_t sequenceLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80)
    return 1;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length ||
      !std::all_of(text.begin() + 1, text.begin() + length, isContinuation))
    return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool outOfRange = (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f);
  return overlong || outOfRange ? 0 : length;
}

/// Removes one character from the front, or one byte of what is none.
std::string_view takeSequence(std::string_view& text) {
  const std::string_view sequence = text.substr(0, std::max<std::size_t>(sequenceLength(text), 1));
  text.remove_prefix(sequence.size());
  return sequence;
}

std::uint32_t codePointOf(std::string_view sequence) {
  std::uint32_t point = static_cast<unsigned char>(sequence[0]);
  if (sequence.size() > 1)
    point &= 0x7fU >> sequence.size();
  for (const char byte : sequence.substr(1))
    point = point << 6 | (byte & 0x3f);
  return point;
}

/// With those that break or reverse a line, and the two that XML forbids.
bool isControl(std::uint32_t point) {
  return (point < 0x20 && point != '\t') || (point >= 0x7f && point < 0xa0) ||
         (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069) ||
         point == 0xfffe || point == 0xffff;
}

std::string threeDigits(double value, std::string_view unit) {
  const double size = std::abs(value);
  return fmt::format("{:.{}f} {}", value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2, unit);
}

} // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

std::string suggest(std::string_view name, std::span<const std::string> candidates) {
  if (candidates.empty())
    return "";
  // A distance costs the product of two lengths, and nobody types a name this long.
  if (name.size() <= 200) {
    const auto distance = [&](const std::string& other) { return editDistance(name, other); };
    const std::string& nearest = *std::ranges::min_element(candidates, {}, distance);
    if (2 * distance(nearest) <= std::max(name.size(), nearest.size()))
      return fmt::format("; did you mean '{}'?", nearest);
  }
  return fmt::format("; choose from: {}", fmt::join(candidates, ", "));
}

std::string shellQuote(std::string_view word) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) ||
           std::string_view("_-+=:,./@%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain))
    return std::string(word);
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

std::string shellJoin(std::span<const std::string> words) {
  std::string command;
  for (const std::string& word : words)
    command += (command.empty() ? "" : " ") + shellQuote(word);
  return command;
}

std::string validUtf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = text[0] == '\0' ? 0 : sequenceLength(text);
    valid += length > 0 ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

std::string endOf(std::string_view text, std::size_t bytes) {
  if (text.size() > bytes) {
    text.remove_prefix(text.size() - bytes);
    if (const std::size_t lineEnd = text.find('\n'); lineEnd < bytes / 2)
      text.remove_prefix(lineEnd + 1);
  }
  return validUtf8(text);
}

std::string printable(std::string_view text) {
  const std::string valid = validUtf8(text);
  std::string shown;
  for (std::string_view rest = valid; !rest.empty();) {
    const std::string_view sequence = takeSequence(rest);
    const std::uint32_t point = codePointOf(sequence);
    if (!isControl(point))
      shown += sequence;
    else
      shown += point < 0x80 ? fmt::format("\\x{:02x}", point) : fmt::format("\\u{:04x}", point);
  }
  return shown;
}

std::size_t displayWidth(std::string_view text) {
  static const locale_t unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::size_t width = 0;
  while (!text.empty()) {
    const std::string_view sequence = takeSequence(text);
    int columns = 1;
    if (sequence.size() > 1 && unicode) {
      const locale_t before = ::uselocale(unicode);
      columns = ::wcwidth(static_cast<wchar_t>(codePointOf(sequence)));
      ::uselocale(before);
    }
    width += columns < 0 ? 1 : columns;
  }
  return width;
}

std::string formatSeconds(double seconds) {
  const double size = std::abs(seconds);
  if (size == 0)
    return "0 s";
  if (size < 0.9995e-6)
    return threeDigits(seconds * 1e9, "ns");
  if (size < 0.9995e-3)
    return threeDigits(seconds * 1e6, "µs");
  if (size < 0.9995)
    return threeDigits(seconds * 1e3, "ms");
  if (seconds < 180)
    return threeDigits(seconds, "s");
  const long long whole = std::llround(seconds);
  return whole < 3600 ? fmt::format("{} min {} s", whole / 60, whole % 60)
                      : fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string formatBytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; std::abs(bytes) >= 1024 && unit + 1 < units.size(); ++unit)
    bytes /= 1024;
  return unit == 0 ? fmt::format("{:.0f} B", bytes) : threeDigits(bytes, units[unit]);
}

std::string countOf(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace irfarm
