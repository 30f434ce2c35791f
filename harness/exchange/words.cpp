#include "harness/exchange/words.h"

#include "harness/support/text.h"

#include <algorithm>

namespace irfarm::exchange {
namespace {

std::string cut(std::string_view text, std::size_t length) {
  if (text.size() <= length)
    return validUtf8(text);
  while (length > 0 && (text[length] & 0xc0) == 0x80)
    --length;
  return validUtf8(text.substr(0, length)) + "…";
}

} // namespace

std::string briefMessage(std::string_view message) { return cut(message, 500); }

std::string cited(std::string_view text) { return "'" + printable(cut(text, 60)) + "'"; }

std::string folded(std::string_view text) {
  std::string word;
  for (const char letter : stripped(text))
    if (std::ranges::count(std::string_view(" \t\r\n_-"), letter) == 0)
      word += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return word;
}

std::string_view stripped(std::string_view text) {
  const auto isVisible = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (!text.empty() && isVisible(text.front()) && isVisible(text.back()))
    return text;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    text = trim(text);
    for (const std::string_view space : {"\u00a0", "\u2009", "\u202f", "\u200b", "\ufeff"}) {
      if (text.starts_with(space))
        text.remove_prefix(space.size());
      if (text.ends_with(space))
        text.remove_suffix(space.size());
    }
  }
  return text;
}

bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

} // namespace irfarm::exchange
