#pragma once

// The words of each language are templates, in which these stand for the program so far:
//
//   $x  the value         $T, $t  its type, and that type's name    $+, $*, $0  its sum, its
//   $c  the condition     $k, $a  an index, and an affine one          product and a constant
//   $p  the address       $z      in `close`, the value from within
//   $i  the unit's number $j, $h  that plus one, and the next unit's number, in a ring
//   $N  the size          ~       what makes a name this step's own
//   $A  what a call passes besides the value, $Y their types, and $D the start of such a callee
//
// [[TEXT]] is TEXT for each unit, and [[,TEXT]] has commas between. There $u is the unit's code,
// and $o its output.

#include "harness/define/generate/shapes/shape.h"
#include "harness/define/generate/writer.h"

namespace irfarm::generate {

struct ValueType {
  std::string_view name;
  std::string_view text;
  std::string_view add; ///< Empty if it has no arithmetic.
  std::string_view multiply;
  std::string_view constant;
};

struct Word {
  std::string_view name;
  WordKind kind = WordKind::Value;
  /// A step's text before what follows it, or all of a structure's. Defining %v~, %c~, %k~ or %a~
  /// makes that the value, the condition, the index or the affine index.
  std::string_view open;
  /// After what follows it. The value is then %w~ if either part defines that, or else $x again.
  std::string_view close;
  std::string_view needs;   ///< The name of the only type that it takes, if there is one.
  std::string_view gives;   ///< A conversion's type.
  std::string_view address; ///< The next $p.

  std::string_view entry;     ///< At the start of the function, for each use.
  std::string_view setup;     ///< There too, but once.
  std::string_view symbols;   ///< At the top level, for each use.
  std::string_view shared;    ///< There too, but once, and first.
  std::string_view attribute; ///< Of every function.

  bool opensRegion = false; ///< What follows must stay in one block.
  bool makesBlocks = false;

  // Of a structure.
  std::string_view input;  ///< Of unit $i. If empty, that is the last unit's output.
  std::string_view result; ///< Likewise.
  bool nests = false;
  bool splits = false; ///< Its units are functions of their own.
};

struct Grammar {
  std::vector<ValueType> types; ///< A program takes and returns the first.
  std::vector<Word> words;
  std::string_view preamble;
  std::string_view header;    ///< What precedes $D in the main function.
  std::string_view signature; ///< Up to the attributes.
  std::string_view prologue;  ///< From there to the first step.
  std::string_view epilogue;
  std::string_view arguments;     ///< $A
  std::string_view argumentTypes; ///< $Y
  std::string_view address;       ///< The first $p.

  /// Null if there is none.
  const Word* find(std::string_view name) const;
  const ValueType& type(std::string_view name) const;
};

Grammar llvmGrammar();
Grammar mlirGrammar();
Grammar irfGrammar();
/// Throws InputError.
const Grammar& grammarOf(std::string_view language);

/// `shape` has no fault. It takes constant memory, but for a few names at each level of a nest.
void printShape(const Shape& shape, std::uint64_t size, Writer& out);

} // namespace irfarm::generate
