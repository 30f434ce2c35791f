#pragma once

#include "harness/inquire/shrink/tokens.h"

namespace irfarm::shrink {

/// A value, block, function or variable.
struct Name {
  std::size_t scope = 0;                ///< Counts functions from 1. It is 0 for a global name.
  std::string_view word;                ///< Without a `%`, which an LLVM label has only in uses.
  std::vector<std::size_t> definitions; ///< Tokens. MLIR's sibling regions reuse names.
  std::vector<std::size_t> mentions;    ///< Definitions included.
};

/// By a few rules of thumb. Where they find no definition, the first mention is taken for it.
std::vector<Name> findNames(const Tokens& tokens);

} // namespace irfarm::shrink
