#include "harness/inquire/shrink/cut.h"

#include "harness/base/support/text.h"
#include "harness/inquire/shrink/names.h"
#include "harness/inquire/shrink/tuning.h"

#include <algorithm>
#include <map>

namespace irfarm::shrink {
namespace {

class Cut {
public:
  Cut(const Tokens& tokens, const Structure& structure, std::size_t first, std::size_t count)
      : tokens(tokens), structure(structure), first(first), count(count), holders(tokens.size()) {
    for (const Repeat& repeat : structure.repeats)
      std::fill_n(&holders[repeat.begin], repeat.size(), &repeat);
  }

  std::string apply() {
    const std::vector<Name> names = findNames(tokens);
    if (tokens.language == Language::Llvm)
      renumber(names);
    for (const Name& name : names)
      if (isGone(name))
        redirect(name);
    lowerCounts();
    std::string text(tokens.before(0));
    for (std::size_t index = 0; index < tokens.size(); ++index)
      if (!isCut(index))
        text.append(spellingOf(index)).append(tokens.before(index + 1));
    return text;
  }

private:
  std::size_t unitOf(std::size_t token) const {
    return (token - holders[token]->begin) / holders[token]->period;
  }
  bool isCut(std::size_t token) const {
    return holders[token] && unitOf(token) >= first && unitOf(token) < first + count;
  }
  bool isGone(const Name& name) const {
    return std::ranges::all_of(name.definitions, [&](std::size_t token) { return isCut(token); });
  }
  std::string_view spellingOf(std::size_t token) const {
    const auto found = spellings.find(token);
    return found == spellings.end() ? tokens.words[token] : std::string_view(found->second);
  }
  void respell(std::size_t token, std::string_view word) {
    word.remove_prefix(word.starts_with('%') ? 1 : 0);
    spellings[token] = (tokens.words[token].starts_with('%') ? "%" : "") + std::string(word);
  }

  /// What comes after the cut now follows what came before it, and the other way round.
  void redirect(const Name& name) {
    const std::size_t definition = name.definitions.front();
    const Repeat& repeat = *holders[definition];
    const std::size_t unit = unitOf(definition);
    const std::size_t place = (definition - repeat.begin) % repeat.period;
    for (const std::size_t mention : name.mentions) {
      if (isCut(mention))
        continue;
      const bool isAfter = holders[mention] ? unitOf(mention) >= first : mention > definition;
      const std::size_t target =
          isAfter ? unit - std::min(unit, count) : std::min(unit + count, repeat.count - 1);
      respell(mention, spellingOf(repeat.begin + (target * repeat.period) + place));
    }
  }

  /// Older releases of LLVM allow no gap in a function's unnamed values.
  void renumber(const std::vector<Name>& names) {
    std::map<std::size_t, std::map<std::size_t, const Name*>> functions;
    for (const Name& name : names)
      if (const auto number = parseNumber<std::size_t>(name.word))
        functions[name.scope][*number] = &name;
    for (const auto& [scope, numbered] : functions)
      for (std::size_t gone = 0; const auto& [number, name] : numbered) {
        if (isGone(*name))
          ++gone;
        else if (gone > 0)
          for (const std::size_t mention : name->mentions)
            respell(mention, std::to_string(number - gone));
      }
  }

  /// Numbers that count the units, as in `%results:100`, `%results#99` and `[100 x i32]`.
  void lowerCounts() {
    const std::size_t units = structure.count();
    for (std::size_t index = 1; index < tokens.size(); ++index) {
      const std::string_view word = tokens.words[index];
      const std::size_t sigil = word.starts_with('#') ? 1 : 0;
      if (holders[index] || !tokens.before(index).empty() ||
          (sigil == 0 && !isAnyOf(tokens.words[index - 1], {":", "[", "<"})))
        continue;
      const std::size_t number = parseNumber<std::size_t>(word.substr(sigil)).value_or(0);
      if (number + 1 >= units && number <= units + tuning::countTolerance)
        spellings[index] = std::string(word.substr(0, sigil)) + std::to_string(number - count);
    }
  }

  const Tokens& tokens;
  const Structure& structure;
  std::size_t first;
  std::size_t count;
  std::vector<const Repeat*> holders;           ///< For each token.
  std::map<std::size_t, std::string> spellings; ///< Of the tokens that change.
};

} // namespace

std::string cutUnits(const Tokens& tokens, const Structure& structure, std::size_t first,
                     std::size_t count) {
  return Cut(tokens, structure, first, count).apply();
}

} // namespace irfarm::shrink
