#pragma once

// Text for a terminal or a log: safe to print, and no wider than `lineColumns`.

#include <string>
#include <vector>

namespace irfarm::report {

inline constexpr std::size_t lineColumns = 100;

/// Printable lines of up to `columns`, broken at spaces where there are any. At least one.
std::vector<std::string> breakLines(std::string_view text, std::size_t columns);

/// A paragraph, with each line after `indent` spaces.
std::string wrap(const std::string& text, std::size_t indent = 0);

/// A shell command, continued over lines so that pasting it still runs the same words. A word that
/// is longer than a line stays whole.
std::string wrapCommand(const std::string& command, std::size_t indent);

/// Colours each verdict that starts a line.
std::string colourVerdicts(std::string_view text);

} // namespace irfarm::report
