#include "harness/inquire/shrink/names.h"

#include "harness/base/support/text.h"

#include <cctype>
#include <map>
#include <set>

namespace irfarm::shrink {
namespace {

class NameTable {
public:
  void add(std::size_t scope, std::string_view word, std::size_t token, bool isDefinition) {
    const auto [place, isNew] = places.try_emplace({scope, word}, names.size());
    Name& name = isNew ? names.emplace_back(Name{scope, word}) : names[place->second];
    name.mentions.push_back(token);
    if (isDefinition)
      name.definitions.push_back(token);
  }

  std::vector<Name> names;

private:
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> places;
};

bool opensFunction(std::string_view word) {
  return isAnyOf(word, {"define", "declare"}) || word.ends_with(".func") ||
         word.ends_with(".module");
}

void addIrNames(const Tokens& tokens, NameTable& table) {
  std::size_t scope = 1;
  bool isHeader = false;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view word = tokens.words[index];
    if (tokens.startsLine(index)) {
      isHeader = opensFunction(word);
      scope += isHeader ? 1 : 0;
    }
    if (tokens.shapes[index] != Tokens::atom)
      continue;
    const char next = tokens.shapes[index + 1];
    // In MLIR, `%x: i32` defines and `%x : i32` uses.
    const bool hasColon = next == ':' && tokens.before(index + 1).empty();
    const bool isDefinition = next == '=' || hasColon || isHeader;
    if (word.starts_with('@'))
      table.add(0, word, index, isDefinition);
    else if (word.starts_with('%'))
      table.add(scope, word.substr(1), index, isDefinition);
    else if (word.starts_with('^'))
      table.add(scope, word, index, tokens.startsLine(index));
    else if (tokens.language == Language::Llvm && hasColon && tokens.startsLine(index))
      table.add(scope, word, index, true);
  }
}

void addCNames(const Tokens& tokens, NameTable& table) {
  std::set<std::string_view> globals;
  std::size_t scope = 1;
  int depth = 0;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view word = tokens.words[index];
    depth += (word == "{" || word == "(" ? 1 : 0) - (word == "}" || word == ")" ? 1 : 0);
    scope += depth == 0 && (word == "}" || word == ";") ? 1 : 0;
    if (std::isalpha(static_cast<unsigned char>(word.front())) == 0 && word.front() != '_')
      continue;
    if (depth == 0)
      globals.insert(word);
    table.add(globals.contains(word) ? 0 : scope, word, index, false);
  }
}

} // namespace

std::vector<Name> findNames(const Tokens& tokens) {
  NameTable table;
  (tokens.language == Language::C ? addCNames : addIrNames)(tokens, table);
  for (Name& name : table.names)
    if (name.definitions.empty())
      name.definitions = {name.mentions.front()};
  return std::move(table.names);
}

} // namespace irfarm::shrink
