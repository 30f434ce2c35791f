#pragma once

// Just enough of a lexer for all three languages, so that repeated structure can be found and cut
// without parsing. What it gets wrong only makes a candidate that the commands refuse.

#include "harness/inquire/shrink/language.h"

#include <string_view>

namespace irfarm::shrink {

struct Tokens {
  /// Points into `text`, which must outlive it. Blanks and comments are no tokens.
  Tokens(std::string_view text, Language language);

  std::size_t size() const { return words.size(); }
  /// Where a token starts in the text. For `size()`, the text's end.
  std::size_t offset(std::size_t index) const;
  /// The blanks and comments before a token.
  std::string_view before(std::size_t index) const;
  bool startsLine(std::size_t index) const;

  /// The shape of any name, keyword, number or string.
  static constexpr char atom = 'a';

  std::string_view text;
  Language language;
  std::vector<std::string_view> words;
  std::string shapes; ///< For each token: `atom`, or the sign that it is.
};

/// The length of the tokens. Layout and comments, which reducers change, do not count.
std::size_t weightOf(std::string_view text, Language language);

} // namespace irfarm::shrink
