#include "harness/base/support/text.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <cmath>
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

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  boost::algorithm::replace_all(text, from, to);
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

std::string lowerCase(std::string_view text) { return boost::to_lower_copy(std::string(text)); }
std::string upperCase(std::string_view text) { return boost::to_upper_copy(std::string(text)); }

bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool isMadeOf(std::string_view text, std::string_view signs) {
  return !text.empty() && std::ranges::all_of(text, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) ||
           signs.find(letter) != std::string_view::npos;
  });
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
  if (isMadeOf(word, "_-+=:,./@%"))
    return std::string(word);
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

std::string shellJoin(std::span<const std::string> words) {
  std::string command;
  for (const std::string& word : words)
    command += (command.empty() ? "" : " ") + shellQuote(word);
  return command;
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
