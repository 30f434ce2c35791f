#include "harness/define/generate/shapes/shape.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/define/generate/shapes/grammar.h"

#include <algorithm>
#include <fmt/ranges.h>
#include <map>

namespace irfarm::generate {
namespace {

constexpr std::size_t mostWords = 12;

bool mentions(const Word& word, std::string_view mark) {
  return std::ranges::any_of(
      std::array{word.open, word.close, word.entry, word.symbols, word.shared},
      [&](std::string_view text) { return text.find(mark) != text.npos; });
}

/// Follows the words from the outermost, and says which does not fit where it is.
class Checker {
public:
  explicit Checker(const Grammar& grammar) : grammar(grammar), type(&grammar.types.front()) {}

  std::string add(const Word& word) {
    if (!word.needs.empty() && word.needs != type->name)
      return fmt::format("'{}' works on {}, and not on {}", word.name, word.needs, type->name);
    if (type->add.empty() && ((word.kind != WordKind::Scope && word.kind != WordKind::Structure) ||
                              word.splits || mentions(word, "$+")))
      return fmt::format("'{}' cannot take a {}", word.name, type->name);
    if (word.makesBlocks && region)
      return fmt::format("'{}' needs blocks of its own, which '{}' does not allow", word.name,
                         region->name);
    if (isSplit && word.setup.find("[[") != word.setup.npos)
      return fmt::format("'{}' is as long as the size, so it cannot be in every function",
                         word.name);
    isSplit |= word.splits;
    region = word.opensRegion ? &word : word.splits ? nullptr : region;
    if (!word.gives.empty())
      type = &grammar.type(word.gives);
    return "";
  }

private:
  const Grammar& grammar;
  const ValueType* type;
  const Word* region = nullptr;
  bool isSplit = false;
};

std::string unknownWord(const Shape& shape, const std::string& word) {
  std::vector<std::string> names;
  for (const WordInfo& each : wordsOf(shape.language))
    names.emplace_back(each.name);
  return fmt::format("{} has no word '{}'{}", shape.language, printable(word),
                     suggest(word, names));
}

} // namespace

const Word* Grammar::find(std::string_view name) const {
  const auto found = std::ranges::find(words, name, &Word::name);
  return found == words.end() ? nullptr : &*found;
}

const ValueType& Grammar::type(std::string_view name) const {
  return *std::ranges::find(types, name, &ValueType::name);
}

std::vector<std::string> shapeLanguages() { return {"mlir", "llvm", "irf"}; }

const Grammar& grammarOf(std::string_view language) {
  static const std::map<std::string, Grammar, std::less<>> all{
      {"mlir", mlirGrammar()}, {"llvm", llvmGrammar()}, {"irf", irfGrammar()}};
  const auto found = all.find(language);
  if (found == all.end())
    throw InputError(fmt::format("a shape's language cannot be '{}'{}", printable(language),
                                 suggest(language, shapeLanguages())));
  return found->second;
}

std::vector<WordInfo> wordsOf(std::string_view language) {
  std::vector<WordInfo> words;
  for (const Word& word : grammarOf(language).words)
    words.push_back({word.name, word.kind});
  return words;
}

std::string Shape::text() const { return fmt::format("{}:{}", language, fmt::join(words, ".")); }

std::string faultOf(const Shape& shape) {
  if (shape.words.size() > mostWords)
    return fmt::format("it may have {} words at most", mostWords);
  const Grammar& grammar = grammarOf(shape.language);
  std::vector<const Word*> words;
  for (const std::string& name : shape.words)
    if (!words.emplace_back(grammar.find(name)))
      return unknownWord(shape, name);
  if (std::ranges::count(words, WordKind::Structure, &Word::kind) != 1)
    return "exactly one of its words must be a structure, such as 'seq'";
  // In a nest, a unit must also fit within itself.
  if (const auto structure = std::ranges::find_if(words, &Word::nests); structure != words.end()) {
    const std::vector unit(structure + 1, words.end());
    if (std::ranges::all_of(unit, [](const Word* word) { return word->close.empty(); }))
      return "'nest' needs a step after it that encloses the next unit, such as 'loop'";
    words.insert(words.end(), unit.begin(), unit.end());
  }
  Checker checker(grammar);
  for (const Word* word : words)
    if (std::string fault = checker.add(*word); !fault.empty())
      return fault;
  return "";
}

Shape parseShape(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 2)
    throw InputError(
        fmt::format("'{}' is no shape, which is a language and words, as in llvm:nest.loop.update",
                    printable(text)));
  Shape shape{std::string(parts[0])};
  for (const std::string_view word : split(parts[1], '.'))
    shape.words.emplace_back(word);
  if (const std::string fault = faultOf(shape); !fault.empty())
    throw InputError(fmt::format("shape '{}': {}", printable(text), fault));
  return shape;
}

} // namespace irfarm::generate
