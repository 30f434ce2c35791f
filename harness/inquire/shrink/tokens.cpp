#include "harness/inquire/shrink/tokens.h"

#include <algorithm>
#include <cctype>

namespace irfarm::shrink {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool isInWord(char letter, Language language) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || byte >= 0x80 || letter == '_' || letter == '$' ||
         (letter == '.' && language != Language::C);
}

/// Of the blank or comment that `rest` starts with, or 0.
std::size_t gapLength(std::string_view rest, Language language) {
  if (std::isspace(static_cast<unsigned char>(rest.front())) != 0)
    return 1;
  if (rest.starts_with(language == Language::Llvm ? ";" : "//"))
    return std::min(rest.find('\n'), rest.size());
  if (language != Language::C || !rest.starts_with("/*"))
    return 0;
  const std::size_t end = rest.find("*/", 2);
  return end == nowhere ? rest.size() : end + 2;
}

/// Of the name, number or string that `rest` starts with, or 0.
std::size_t atomLength(std::string_view rest, Language language) {
  const bool isC = language == Language::C;
  const bool hasSigil = !isC && std::string_view("%@^#!").find(rest.front()) != nowhere;
  const bool isNegative =
      !isC && rest.size() > 1 && rest[0] == '-' && rest[1] >= '0' && rest[1] <= '9';
  const std::size_t start = hasSigil || isNegative ? 1 : 0;
  std::size_t end = start;
  if (end < rest.size() && (rest[end] == '"' || (isC && rest[end] == '\''))) {
    for (++end; end < rest.size() && rest[end] != rest[start] && rest[end] != '\n'; ++end)
      end += rest[end] == '\\' ? 1 : 0;
    return std::min(end + 1, rest.size());
  }
  // An IR's names may hold a dash, as MLIR's %c-1 does.
  while (end < rest.size() && (isInWord(rest[end], language) || (hasSigil && rest[end] == '-')))
    ++end;
  return end == start ? 0 : end;
}

template <class Visit>
void forEachToken(std::string_view rest, Language language, Visit visit) {
  while (!rest.empty()) {
    std::size_t length = gapLength(rest, language);
    if (length == 0) {
      const std::size_t atom = atomLength(rest, language);
      length = std::max<std::size_t>(atom, 1);
      visit(rest.substr(0, length), atom > 0 ? Tokens::atom : rest.front());
    }
    rest.remove_prefix(length);
  }
}

} // namespace

Tokens::Tokens(std::string_view text, Language language) : text(text), language(language) {
  forEachToken(text, language, [&](std::string_view word, char shape) {
    words.push_back(word);
    shapes += shape;
  });
}

std::size_t Tokens::offset(std::size_t index) const {
  return index < size() ? words[index].data() - text.data() : text.size();
}

std::string_view Tokens::before(std::size_t index) const {
  const std::size_t start = index == 0 ? 0 : offset(index - 1) + words[index - 1].size();
  return text.substr(start, offset(index) - start);
}

bool Tokens::startsLine(std::size_t index) const {
  return index == 0 || before(index).find('\n') != nowhere;
}

std::size_t weightOf(std::string_view text, Language language) {
  std::size_t weight = 0;
  forEachToken(text, language, [&](std::string_view word, char) { weight += word.size(); });
  return weight;
}

} // namespace irfarm::shrink
