#pragma once

// Text for a terminal or a log: safe to print, and no wider than `lineColumns`.

#include <string>
#include <vector>

namespace irfarm::report {

inline constexpr std::size_t lineColumns = 100;

/// Printable lines of up to `columns`, broken at spaces, or else after a sign. At least one.
std::vector<std::string> breakLines(std::string_view text, std::size_t columns);

/// A paragraph, with each line after `indent` spaces.
std::string wrap(const std::string& text, std::size_t indent = 0);

/// A shell command, continued over lines so that pasting it still runs the same words. A word that
/// is longer than a line stays whole.
std::string wrapCommand(const std::string& command, std::size_t indent);

struct Style {
  bool showAll = false; ///< Else long lists are cut, and what did not change is only counted.
  bool hasColour = false;
  bool isMarkdown = false;

  /// Like `wrap` and `wrapCommand`, unless it is Markdown.
  std::string paragraph(const std::string& text, std::size_t indent = 0) const;
  std::string command(const std::string& words, std::size_t indent) const;

  /// A verdict in its colour, in any letter case. Any other word stays as it is.
  std::string paint(const std::string& word) const;
  /// A paragraph "WORD: rest", with the word painted.
  std::string headline(const std::string& word, const std::string& rest) const;
};

} // namespace irfarm::report
