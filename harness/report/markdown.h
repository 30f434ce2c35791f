#pragma once

// The pieces of a Markdown report. It is posted for others to read, so none holds a local path.

#include <string>
#include <string_view>
#include <vector>

namespace irfarm::report::markdown {

/// Text that stays text. A word that could be markup, a link or a mention becomes code, since a
/// backslash does not stop the last two.
std::string prose(std::string_view text);
std::string paragraph(std::string_view text);
std::string block(const std::string& lines, std::string_view language);

/// The cells are Markdown already.
std::string tableRow(const std::vector<std::string>& cells);

/// Below the working folder a path becomes relative, and anywhere else but the system's folders
/// only its last name is kept.
std::string withoutLocalPaths(std::string_view text);

} // namespace irfarm::report::markdown
