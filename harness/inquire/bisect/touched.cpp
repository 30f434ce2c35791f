#include "harness/inquire/bisect/touched.h"

#include "harness/base/support/text.h"
#include "harness/judge/causes.h"

#include <ranges>

namespace irfarm::bisect {
namespace {

bool isNameLetter(char letter) { return isMadeOf({&letter, 1}, "_"); }

/// How its definition opens: "splitBlock", or a class's name where only that is known.
std::string ownNameOf(const std::string& function) {
  std::string plain;
  for (int depth = 0; const char letter : function) {
    depth += letter == '<' ? 1 : 0;
    if (depth == 0)
      plain += letter;
    depth -= letter == '>' && depth > 0 ? 1 : 0;
  }
  const std::vector<std::string_view> parts = split(plain, ':');
  // A lambda lies within the function before it.
  for (const std::string_view part : std::views::reverse(parts))
    if (isMadeOf(part, "_"))
      return std::string(part);
  return "";
}

bool opens(std::string_view line, const std::string& name) {
  const std::string_view firstWord =
      line.substr(0, std::ranges::find_if_not(line, isNameLetter) - line.begin());
  if (name.empty() || line.ends_with(';') ||
      isAnyOf(firstWord, {"", "if", "else", "for", "while", "switch", "return", "case", "do"}))
    return false;
  // Only before the first bracket, as the rest names types and calls others.
  const std::string_view opening = trim(line.substr(0, line.find_first_of("({")));
  const std::size_t at = opening.find(name);
  if (at == std::string_view::npos || firstWord == "class" || firstWord == "struct")
    return at == firstWord.size() + 1 &&
           (at + name.size() == opening.size() || !isNameLetter(opening[at + name.size()]));
  return opening.ends_with(name) && opening.find('=') == std::string_view::npos &&
         (opening.size() == name.size() ||
          !isNameLetter(opening[opening.size() - name.size() - 1]));
}

/// Follows which lines enclose the one that is being read.
class Nesting {
public:
  void read(std::string_view line) {
    const std::string_view text = trim(line);
    // These stand at the level of what they belong to, and open nothing.
    if (text.empty() || std::string_view("{)#:/*").find(text.front()) != std::string_view::npos ||
        (text.ends_with(':') && !text.ends_with("):")))
      return;
    const std::size_t indent = line.find_first_not_of(" \t");
    while (!open.empty() && open.back().first >= indent)
      open.pop_back();
    open.emplace_back(indent, text);
  }

  /// The innermost.
  const std::string* find(const std::vector<std::string>& functions) const {
    for (const auto& [indent, text] : std::views::reverse(open))
      for (const std::string& function : functions)
        if (opens(text, ownNameOf(function)))
          return &function;
    return nullptr;
  }

private:
  std::vector<std::pair<std::size_t, std::string_view>> open;
};

} // namespace

std::vector<TouchedLines> touchedIn(std::string_view diff,
                                    const std::vector<std::string>& functions) {
  std::vector<TouchedLines> touched;
  std::string file;
  std::array<Nesting, 2> versions;
  std::uint32_t number = 0; ///< Of the next line of the new version. 0 in a file's header.
  for (const std::string_view line : split(diff, '\n')) {
    if (line.starts_with("diff ")) {
      number = 0;
      versions = {};
    } else if (number == 0) {
      file = line.starts_with("+++ ") ? trim(line.substr(4)) : file;
      number = line.starts_with("@@") ? 1 : 0;
    } else if (line.starts_with(' ')) {
      for (Nesting& version : versions)
        version.read(line.substr(1));
      ++number;
    } else if (line.starts_with('+') || line.starts_with('-')) {
      Nesting& version = versions[line.starts_with('+') ? 1 : 0];
      version.read(line.substr(1));
      if (const std::string* function =
              trim(line.substr(1)).empty() ? nullptr : version.find(functions)) {
        if (touched.empty() || touched.back().file != file ||
            touched.back().function != *function || touched.back().last + 2 < number)
          touched.push_back({*function, file, number, number});
        touched.back().last = line.starts_with('+') ? number : touched.back().last;
      }
      number += line.starts_with('+') ? 1 : 0;
    }
  }
  return touched;
}

void addTouchedLines(Bisection& bisection, const git::Repository& repository) {
  for (Blame& blame : bisection.blames) {
    if (!blame.row || judge::causesOf(blame.row->explanation).empty())
      continue;
    const std::vector<judge::Cause>& causes = blame.row->explanation->causes;
    std::vector<std::string> functions;
    for (const judge::Cause& cause : causes)
      functions.insert(functions.end(), cause.path.begin(), cause.path.end());
    blame.touched =
        touchedIn(repository.wholeDiff(blame.before.hash, blame.commits.back().hash), functions);
    std::multimap<std::ptrdiff_t, TouchedLines> byCause;
    for (const TouchedLines& lines : std::exchange(blame.touched, {}))
      byCause.emplace(std::ranges::find(causes, lines.function, &judge::Cause::function) -
                          causes.begin(),
                      lines);
    std::ranges::copy(std::views::values(byCause), std::back_inserter(blame.touched));
  }
}

} // namespace irfarm::bisect
