#include "harness/define/generate/shapes/grammar.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace irfarm::generate {
namespace {

/// What a template's marks stand for.
struct State {
  const ValueType* type = nullptr;
  std::string value = "%x";
  std::string condition = "%c";
  std::string index = "%n";
  std::string affineIndex = "%n";
  std::string address;
  std::string inner;
  std::string id;
  std::uint64_t unit = 0;
};

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

class Printer {
public:
  Printer(const Shape& shape, std::uint64_t size, Writer& out)
      : grammar(grammarOf(shape.language)), size(std::max<std::uint64_t>(size, 1)), out(out) {
    const ValueType* type = &grammar.types.front();
    for (const std::string& name : shape.words) {
      const Word* word = grammar.find(name);
      if (word->kind == WordKind::Structure)
        structure = words.size();
      words.push_back(word);
      types.push_back(type);
      if (!word->gives.empty())
        type = &grammar.type(word->gives);
    }
  }

  void print() {
    put(grammar.preamble);
    printOnce(&Word::shared, 0, words.size());
    State state = start(types.front());
    fill(grammar.header, state);
    beginFunction(state, true);
    std::vector<Opened> around;
    openSteps(0, structure, state, around);
    State inside = state;
    printStructure(state);
    closeSteps(state, around);
    fill(grammar.epilogue, state);
    printForUses(&Word::symbols, 0, structure, 0, 1);
    if (words[structure]->splits)
      inside = start(inside.type);
    fill(words[structure]->symbols, inside);
    printForUses(&Word::symbols, structure + 1, words.size(), 0, size);
  }

private:
  /// A step whose `close` is still to come, and the state before it.
  struct Opened {
    const Word* word;
    State state;
  };

  State start(const ValueType* type) const {
    return {.type = type, .address = std::string(grammar.address)};
  }

  State stateOfUse(std::size_t place, std::uint64_t unit) const {
    return {.type = types[place], .id = fmt::format("{}_{}", unit, place), .unit = unit};
  }

  void printForUses(std::string_view Word::* part, std::size_t first, std::size_t end,
                    std::uint64_t firstUnit, std::uint64_t endUnit) {
    for (std::size_t place = first; place < end; ++place)
      for (std::uint64_t unit = firstUnit; unit < endUnit && !(words[place]->*part).empty(); ++unit)
        fill(words[place]->*part, stateOfUse(place, unit));
  }

  void printOnce(std::string_view Word::* part, std::size_t first, std::size_t end) {
    std::set<std::pair<std::string_view, const ValueType*>> printed;
    for (std::size_t place = first; place < end; ++place)
      if (const std::string_view text = words[place]->*part;
          printed.emplace(text, has(text, "$t") ? types[place] : nullptr).second)
        fill(text, stateOfUse(place, 0));
  }

  void beginFunction(const State& state, bool isMain) {
    fill(grammar.signature, state);
    printOnce(&Word::attribute, 0, words.size());
    fill(grammar.prologue, state);
    const bool hasUnits = !isMain || !words[structure]->splits;
    printOnce(&Word::setup, isMain ? 0 : structure + 1, hasUnits ? words.size() : structure);
    if (isMain)
      printForUses(&Word::entry, 0, structure, 0, 1);
    if (hasUnits)
      printForUses(&Word::entry, structure + 1, words.size(), state.unit,
                   isMain ? size : state.unit + 1);
  }

  void openSteps(std::size_t first, std::size_t end, State& state, std::vector<Opened>& opened) {
    for (std::size_t place = first; place < end; ++place) {
      const Word& word = *words[place];
      state.id = fmt::format("{}_{}", state.unit, place);
      fill(word.open, state);
      if (!word.close.empty())
        opened.push_back({&word, state});
      if (!word.address.empty())
        state.address = textOf(word.address, state);
      for (const auto& [mark, member] : {std::pair("%v~", &State::value),
                                         {"%c~", &State::condition},
                                         {"%k~", &State::index},
                                         {"%a~", &State::affineIndex}})
        if (has(word.open, mark))
          state.*member = std::string(mark, 2) + state.id;
      if (!word.gives.empty())
        state.type = &grammar.type(word.gives);
    }
  }

  void closeSteps(State& state, std::vector<Opened>& opened) {
    for (auto& [word, before] : std::views::reverse(opened)) {
      before.inner = std::move(state.value);
      state = std::move(before);
      fill(word->close, state);
      if (has(word->open, "%w~") || has(word->close, "%w~"))
        state.value = "%w" + state.id;
    }
    opened.clear();
  }

  void printStructure(State& state) {
    const Word& word = *words[structure];
    last = state;
    fill(word.open, state);
    closeSteps(last, nested);
    state.value = word.result.empty() ? last.value : textOf(word.result, state);
  }

  void printUnit(const State& outer) {
    const Word& word = *words[structure];
    if (!word.input.empty()) {
      last = outer;
      last.value = textOf(word.input, outer);
    }
    last.unit = outer.unit;
    openSteps(structure + 1, words.size(), last, nested);
    if (!word.nests)
      closeSteps(last, nested);
  }

  /// Where a unit hands its input on unchanged, so do all, and it is the structure's input.
  std::string outputOf(State state) {
    if (!words[structure]->input.empty())
      state.value = textOf(words[structure]->input, state);
    std::string unused;
    std::string* const earlier = std::exchange(captured, &unused);
    std::vector<Opened> opened;
    openSteps(structure + 1, words.size(), state, opened);
    closeSteps(state, opened);
    captured = earlier;
    return state.value;
  }

  std::string textOf(std::string_view text, const State& state) {
    std::string result;
    std::string* const earlier = std::exchange(captured, &result);
    fill(text, state);
    captured = earlier;
    return result;
  }

  void put(std::string_view text) {
    if (captured)
      captured->append(text);
    else
      out.printCompiled(FMT_COMPILE("{}"), text);
  }

  void fill(std::string_view text, const State& state) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      const bool isLoop = text.substr(at).starts_with("[[");
      if (text[at] != '$' && text[at] != '~' && !isLoop)
        continue;
      put(text.substr(0, at));
      std::size_t end = at + (text[at] == '~' ? 1 : 2);
      if (isLoop) {
        end = text.find("]]", at) + 2;
        repeat(text.substr(at + 2, end - at - 4), state);
      } else {
        fillMark(text[end - 1], state);
      }
      fill(text.substr(end), state);
      return;
    }
    put(text);
  }

  void repeat(std::string_view text, State state) {
    const bool isList = text.starts_with(',');
    for (state.unit = 0; state.unit < size; ++state.unit) {
      put(isList && state.unit > 0 ? ", " : "");
      fill(text.substr(isList ? 1 : 0), state);
    }
  }

  void fillMark(char mark, const State& state) {
    switch (mark) {
    case '~':
      put(state.id);
      break;
    case 'x':
      put(state.value);
      break;
    case 'z':
      put(state.inner);
      break;
    case 'c':
      put(state.condition);
      break;
    case 'k':
      put(state.index);
      break;
    case 'a':
      put(state.affineIndex);
      break;
    case 'p':
      put(state.address);
      break;
    case 'T':
      put(state.type->text);
      break;
    case 't':
      put(state.type->name);
      break;
    case '+':
      put(state.type->add);
      break;
    case '*':
      put(state.type->multiply);
      break;
    case '0':
      fill(state.type->constant, state);
      break;
    case 'i':
      put(std::to_string(state.unit));
      break;
    case 'j':
      put(std::to_string(state.unit + 1));
      break;
    case 'h':
      put(std::to_string((state.unit + 1) % size));
      break;
    case 'N':
      put(std::to_string(size));
      break;
    case 'A':
      put(grammar.arguments);
      break;
    case 'Y':
      put(grammar.argumentTypes);
      break;
    case 'D':
      beginFunction(state, false);
      break;
    case 'u':
      printUnit(state);
      break;
    case 'o':
      put(outputOf(state));
      break;
    default:
      throw std::logic_error(fmt::format("a shape's template has the mark ${}", mark));
    }
  }

  const Grammar& grammar;
  std::uint64_t size;
  Writer& out;
  std::vector<const Word*> words;
  std::vector<const ValueType*> types; ///< That each word takes.
  std::size_t structure = 0;           ///< Its place among the words.
  State last;                          ///< After the last unit.
  std::vector<Opened> nested;
  std::string* captured = nullptr; ///< Takes the text in place of `out`.
};

} // namespace

void printShape(const Shape& shape, std::uint64_t size, Writer& out) {
  Printer(shape, size, out).print();
}

} // namespace irfarm::generate
