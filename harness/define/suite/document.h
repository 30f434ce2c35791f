#pragma once

#include "harness/define/suite/problems.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace irfarm::suite {

/// A TOML value and its place. It keeps the parser's heavy header in one source file.
struct Node {
  enum class Kind { Text, Number, Boolean, Date, List, Table };

  Kind kind = Kind::Table;
  std::string key;            ///< In its table; the items of a list have the list's key.
  std::uint32_t line = 1;     ///< Of the key, or of an item in a list.
  std::string text;           ///< Of a scalar. A fraction keeps its spelling: 1.10 is not 1.1.
  std::vector<Node> children; ///< Of a list or a table.

  bool isScalar() const { return kind != Kind::List && kind != Kind::Table; }
};

/// The top-level table of UTF-8 text. A syntax error raises `problems`.
Node parseDocument(std::string_view text, Problems& problems);

/// A suite's text without the values of its `env` tables, the arguments of `notify`, or any other
/// secret. If it has such tables it is written anew, since a comment beside them may hold one too.
std::string withoutSecrets(std::string_view text);

} // namespace irfarm::suite
