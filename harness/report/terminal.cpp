#include "harness/report/terminal.h"

#include "harness/support/text.h"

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
  std::vector<std::string> words(1);
  char quote = 0;
  bool isEscaped = false;
  for (const char letter : command) {
    if (letter == ' ' && quote == 0 && !isEscaped) {
      words.emplace_back();
      continue;
    }
    words.back() += letter;
    if (!isEscaped && (letter == '\'' || letter == '"') && (quote == 0 || quote == letter))
      quote = quote == 0 ? letter : '\0';
    isEscaped = !isEscaped && letter == '\\' && quote != '\'';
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

std::string colourVerdicts(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, const char*>, 7> styles{{{"regressed", "1;31"},
                                                                            {"culprit", "1;31"},
                                                                            {"failed", "1;35"},
                                                                            {"missing", "1;35"},
                                                                            {"inconclusive", "33"},
                                                                            {"improved", "1;32"},
                                                                            {"unchanged", "32"}}};
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    lines.emplace_back(line);
    for (const auto& [word, style] : styles) {
      const std::string_view rest = line.substr(std::min(word.size(), line.size()));
      if ((rest.starts_with(": ") || rest.starts_with("  ")) &&
          ::strncasecmp(lines.back().c_str(), std::string(word).c_str(), word.size()) == 0)
        lines.back() = fmt::format("\x1b[{}m{}\x1b[0m{}", style, line.substr(0, word.size()), rest);
    }
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

} // namespace irfarm::report
