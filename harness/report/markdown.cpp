#include "harness/report/markdown.h"

#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/report/terminal.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace irfarm::report::markdown {
namespace {

constexpr std::size_t longestText = 500;

/// Longer than any run of backticks in `text`.
std::string fenceFor(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  std::string fence(least, '`');
  return fence;
}

bool isPlainWord(std::string_view word) {
  word = word.substr(0, word.find_last_not_of(".,;:") + 1);
  const auto isPlain = [](unsigned char letter) {
    return letter >= 0x80 || std::isalnum(letter) != 0 ||
           std::string_view(".,%+-()'^").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return std::ranges::all_of(word, isPlain) && word.find("www.") == std::string_view::npos &&
         word.find("GH-") == std::string_view::npos;
}

std::string portable(const fs::path& path) {
  std::error_code ignored;
  const std::string top =
      path.relative_path().empty() ? "" : path.relative_path().begin()->string();
  // Text such as "/api/users" only looks like a path.
  if (isAnyOf(top, {"", "usr", "bin", "lib", "lib64", "etc", "dev", "proc", "sys"}) ||
      !fs::is_directory("/" + top, ignored))
    return path;
  const fs::path here = fs::current_path(ignored);
  if (here != here.root_path() && isWithin(path, here))
    return path.lexically_relative(here);
  // Two builds of one program differ only above their bin/.
  if (const fs::path prefix = path.parent_path().parent_path();
      path.parent_path().filename() == "bin" && std::ranges::distance(prefix) > 3)
    return prefix.filename() / "bin" / path.filename();
  return path.has_filename() ? path.filename() : path.parent_path().filename();
}

} // namespace

std::string withoutLocalPaths(std::string_view text) {
  constexpr std::string_view around = " \t\n\"'`=,;()<>[]";
  std::string kept;
  for (std::size_t at = 0; at < text.size();) {
    const bool isStart = at == 0 || around.find(kept.back()) != std::string_view::npos ||
                         kept.ends_with("-I") || kept.ends_with("-L") || kept.back() == '@' ||
                         kept.ends_with("file://");
    if (text[at] != '/' || !isStart) {
      kept += text[at++];
      continue;
    }
    const std::size_t end =
        std::min(text.find_first_of(kept.ends_with('\'') ? "'\n" : around, at), text.size());
    kept += portable(text.substr(at, end - at));
    at = end;
  }
  return kept;
}

std::string prose(std::string_view text) {
  const std::vector<std::string> pieces = breakLines(withoutLocalPaths(text), longestText);
  std::vector<std::string> words;
  for (const std::string_view word : split(pieces.front(), ' ')) {
    const std::string fence = fenceFor(word, 1);
    words.push_back(isPlainWord(word)
                        ? std::string(word)
                        : fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", word));
  }
  return fmt::format("{}{}", fmt::join(words, " "), pieces.size() > 1 ? " …" : "");
}

std::string paragraph(std::string_view text) {
  // Its start could otherwise open a list, or indented code.
  std::string safe = prose(trim(text));
  const std::size_t at = safe.find_first_not_of("0123456789");
  if (at != std::string::npos &&
      std::string_view(at == 0 ? "+-" : ".)").find(safe[at]) != std::string_view::npos)
    safe.insert(at, "\\");
  return safe + "\n\n";
}

std::string block(const std::string& lines, std::string_view language) {
  return fmt::format("{0}{1}\n{2}{0}\n\n", fenceFor(lines, 3), language, withoutLocalPaths(lines));
}

std::string tableRow(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells)
    line += fmt::format(" {} |", fmt::join(split(cell, '|'), "\\|"));
  return line + '\n';
}

} // namespace irfarm::report::markdown
