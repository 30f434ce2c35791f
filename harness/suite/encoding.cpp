#include "harness/suite/encoding.h"

#include "harness/support/text.h"

#include <algorithm>
#include <cstdint>
#include <fmt/format.h>
#include <iconv.h>
#include <optional>

namespace irfarm::suite {
namespace {

/// By its byte-order mark, or else by the zero half of a first character in ASCII.
const char* wideEncoding(std::string_view bytes) {
  if (bytes.size() < 2)
    return nullptr;
  if (bytes.starts_with("\xff\xfe") || (bytes[0] != '\0' && bytes[1] == '\0'))
    return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff") || (bytes[0] == '\0' && bytes[1] != '\0'))
    return "UTF-16BE";
  return nullptr;
}

void checkUtf8(std::string_view text, Problems& problems) {
  const auto isPlain = [](unsigned char byte) { return byte > 0 && byte < 0x80; };
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (std::ranges::all_of(line, isPlain) || validUtf8(line) == line)
      continue;
    const bool isBinary = line.find('\0') != std::string_view::npos;
    problems.add(number, "",
                 fmt::format("this line is not UTF-8, but perhaps {}; save the file as UTF-8",
                             isBinary ? "UTF-32 or binary data" : "Latin-1 or Windows-1252"));
    problems.raise();
  }
}

} // namespace

std::optional<std::string> convertText(std::string bytes, const char* encoding) {
  iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    return std::nullopt;
  std::string text(4 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t unwritten = text.size();
  ::iconv(converter, &from, &unread, &to, &unwritten);
  ::iconv_close(converter);
  text.resize(text.size() - unwritten);
  return unread == 0 ? std::optional(std::move(text)) : std::nullopt;
}

std::string decodeText(std::string_view bytes, Problems& problems) {
  std::string text(bytes);
  if (const char* encoding = wideEncoding(bytes)) {
    std::optional<std::string> converted = convertText(std::move(text), encoding);
    if (!converted) {
      problems.add(1, "",
                   "the file starts like UTF-16, but is damaged or binary; save it as UTF-8");
      problems.raise();
    }
    text = std::move(*converted);
  }
  constexpr std::string_view byteOrderMark = "\uFEFF";
  std::string_view unmarked = text;
  while (unmarked.starts_with(byteOrderMark))
    unmarked.remove_prefix(byteOrderMark.size());
  text.erase(0, text.size() - unmarked.size());
  if (text.find('\n') == std::string::npos)
    std::ranges::replace(text, '\r', '\n');
  checkUtf8(text, problems);
  return text;
}

} // namespace irfarm::suite
