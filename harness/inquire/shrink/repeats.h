#pragma once

// A *repeat* is a stretch of tokens in which one shape, the *unit*, comes again and again: lines,
// blocks, or the items of a list. Names, numbers and operations may differ between its units.
// Repeats of about one length form a *structure*, as a loop's arguments, their types and the values
// that it yields do. Those stay valid only if they are cut together.

#include "harness/inquire/shrink/tokens.h"

namespace irfarm::shrink {

struct Repeat {
  std::size_t begin = 0;  ///< A token's index.
  std::size_t period = 0; ///< The tokens of one unit.
  std::size_t count = 0;

  std::size_t size() const { return period * count; }
  std::size_t end() const { return begin + size(); }
};

struct Structure {
  std::vector<Repeat> repeats; ///< Largest first. They do not overlap.

  /// The units of the shortest.
  std::size_t count() const;
  /// In tokens.
  std::size_t size() const;
};

/// Largest first. One may lie within a unit of another.
std::vector<Structure> findStructures(const Tokens& tokens);

/// The number of tokens that are in no repeat.
std::size_t countIrregular(const Tokens& tokens);

/// The text of a unit from the middle, without its indentation.
std::string unitText(const Tokens& tokens, const Repeat& repeat);

} // namespace irfarm::shrink
