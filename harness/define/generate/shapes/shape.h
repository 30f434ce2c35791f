#pragma once

// A *shape* is a family of programs in a few words, such as `llvm:loop.seq.element.update`. One
// word is its *structure*, which repeats a *unit* n times: in sequence, nested, as the arms of a
// switch, and so on. The others are *steps*, each of which takes one value to the next. Those after
// the structure are the unit, and those before it come once, around the whole.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irfarm::generate {

enum class WordKind {
  Structure,
  Value,      ///< Computes the next value.
  Condition,  ///< Sets what later branches and selects test.
  Address,    ///< Sets what later accesses use.
  Access,     ///< Reads or writes that.
  Scope,      ///< A branch or a loop around all that follows.
  Conversion, ///< All that follows works on another type.
};

struct WordInfo {
  std::string_view name;
  WordKind kind = WordKind::Value;
};

struct Shape {
  std::string language;
  std::vector<std::string> words;

  std::string text() const;
  /// Of its files, with the dot.
  std::string suffix() const { return language == "llvm" ? ".ll" : ".mlir"; }
  auto operator<=>(const Shape&) const = default;
};

/// "mlir", "llvm", and "irf" for what the bundled compiler reads.
std::vector<std::string> shapeLanguages();
/// Throws InputError for an unknown language.
std::vector<WordInfo> wordsOf(std::string_view language);

/// Why its words do not go together. Empty if they do.
std::string faultOf(const Shape& shape);
/// Throws InputError.
Shape parseShape(std::string_view text);

} // namespace irfarm::generate
