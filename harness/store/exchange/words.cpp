#include "harness/store/exchange/words.h"

#include "harness/base/support/text.h"
#include <boost/algorithm/string/replace.hpp>

namespace irfarm::exchange {
namespace {

std::string cut(std::string_view text, std::size_t length) {
  if (text.size() <= length)
    return validUtf8(text);
  while (length > 0 && (text[length] & 0xc0) == 0x80)
    --length;
  return validUtf8(text.substr(0, length)) + "…";
}

} // namespace

std::string briefMessage(std::string_view message) { return cut(message, 500); }

std::string cited(std::string_view text) {
  // These would look like an ordinary space, or like nothing.
  std::string shown = printable(cut(text, 60));
  for (const char* space : {"\u00a0", "\u2009", "\u202f", "\ufeff"})
    boost::replace_all(shown, space, "<no-break space>");
  return "'" + shown + "'";
}

std::string folded(std::string_view text) {
  std::string word = lowerCase(text);
  std::erase_if(word, [](unsigned char letter) {
    return std::isspace(letter) || letter == '_' || letter == '-';
  });
  return word;
}

} // namespace irfarm::exchange
