#include "harness/suite/shell_words.h"

#include "harness/support/error.h"

namespace irfarm::suite {

Command shellWords(std::string_view line) {
  const auto isOneOf = [](char letter, std::string_view set) {
    return set.find(letter) != std::string_view::npos;
  };
  Command words;
  bool inWord = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (quote == 0 && isOneOf(letter, " \t\r\n")) {
      inWord = false;
      continue;
    }
    if (!inWord)
      words.emplace_back();
    inWord = true;
    if (letter == '\\' && at + 1 < line.size() &&
        (quote == 0 || (quote == '"' && isOneOf(line[at + 1], "\"\\$`"))))
      words.back() += line[++at];
    else if (quote == 0 && isOneOf(letter, "\"'"))
      quote = letter;
    else if (quote != 0 && letter == quote)
      quote = 0;
    else
      words.back() += letter;
  }
  if (quote != 0)
    throw InputError("the command has an unclosed quote");
  return words;
}

} // namespace irfarm::suite
