#include "harness/report/terminal.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/report/markdown.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <strings.h>

namespace irfarm::report {
namespace {

/// The bytes of the longest start of `text` that fits, and of at least one character.
std::size_t fittingBytes(std::string_view text, std::size_t columns) {
  std::size_t end = 0;
  for (std::size_t used = 0; end < text.size();) {
    std::size_t next = end + 1;
    while (next < text.size() && (text[next] & 0xc0) == 0x80)
      ++next;
    used += displayWidth(text.substr(end, next - end));
    if (used > columns && end > 0)
      break;
    end = next;
  }
  return end;
}

/// Cut at the spaces that are not quoted.
std::vector<std::string> wordsOf(const std::string& command) {
  std::vector<std::string> words;
  bool isOpen = false;
  for (const std::string_view piece : split(command, ' ')) {
    (isOpen ? words.back().append(" ") : words.emplace_back()).append(piece);
    if (piece.find_first_of("'\"\\") != std::string_view::npos)
      try {
        shellWords(words.back());
        isOpen = false;
      } catch (const InputError&) {
        isOpen = true;
      }
  }
  return words;
}

} // namespace

std::vector<std::string> breakLines(std::string_view text, std::size_t columns) {
  std::string safe = printable(text);
  std::ranges::replace(safe, '\t', ' ');
  std::vector<std::string> lines;
  std::string_view rest = safe;
  do {
    std::size_t end = fittingBytes(rest, columns);
    const std::size_t space = end < rest.size() ? rest.substr(0, end + 1).rfind(' ') : 0;
    const bool isAtSpace = space != 0 && space != std::string_view::npos;
    if (isAtSpace)
      end = space;
    else if (const std::size_t sign = rest.substr(0, end).find_last_of("/:,_-");
             end < rest.size() && sign != std::string_view::npos && sign > end / 2)
      end = sign + 1;
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end + isAtSpace);
  } while (!rest.empty());
  return lines;
}

std::string wrap(const std::string& text, std::size_t indent) {
  std::string wrapped;
  for (const std::string& line : breakLines(text, lineColumns - indent))
    wrapped.append(indent, ' ').append(line).push_back('\n');
  return wrapped;
}

std::string wrapCommand(const std::string& command, std::size_t indent) {
  constexpr std::string_view continuation = " \\";
  std::string text;
  std::size_t used = 0;
  for (const std::string& word : wordsOf(command)) {
    // A word's own line breaks must stay as they are, or pasting it would run something else.
    std::vector<std::string> lines;
    std::ranges::transform(split(word, '\n'), std::back_inserter(lines), printable);
    if (used > 0 && used + 1 + displayWidth(lines.front()) + continuation.size() > lineColumns) {
      text.append(continuation).push_back('\n');
      used = 0;
    }
    const std::size_t gap = used == 0 ? indent : 1;
    text += fmt::format("{:{}}{}", "", gap, fmt::join(lines, "\n"));
    used = (lines.size() > 1 ? 0 : used + gap) + displayWidth(lines.back());
  }
  return text + '\n';
}

std::string Style::paint(const std::string& word) const {
  constexpr std::array<std::pair<const char*, const char*>, 7> colours{{{"regressed", "1;31"},
                                                                        {"culprit", "1;31"},
                                                                        {"failed", "1;35"},
                                                                        {"missing", "1;35"},
                                                                        {"inconclusive", "33"},
                                                                        {"improved", "1;32"},
                                                                        {"unchanged", "32"}}};
  for (const auto& [verdict, colour] : colours)
    if (hasColour && ::strcasecmp(word.c_str(), verdict) == 0)
      return fmt::format("\x1b[{}m{}\x1b[0m", colour, word);
  return word;
}

std::string Style::paragraph(const std::string& text, std::size_t indent) const {
  return isMarkdown ? (indent > 2 ? "- " : "") + markdown::paragraph(text) : wrap(text, indent);
}

std::string Style::command(const std::string& words, std::size_t indent) const {
  return isMarkdown ? markdown::block(wrapCommand(markdown::withoutLocalPaths(words), 0), "sh")
                    : wrapCommand(words, indent);
}

std::string Style::headline(const std::string& word, const std::string& rest) const {
  if (isMarkdown)
    return fmt::format("### {}{}: {}\n\n", upperCase(word.substr(0, 1)), lowerCase(word.substr(1)),
                       markdown::prose(rest));
  return wrap(word + ": " + rest).replace(0, word.size(), paint(word));
}

} // namespace irfarm::report
