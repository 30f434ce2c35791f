// The part of text.h that GLib does. It is apart so that the launcher, whose memory every subject
// starts with, does not load that library.

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <glib.h>

namespace irfarm {
namespace {

/// With those that break or reverse a line, and the two that XML forbids.
bool isControl(gunichar point) {
  return (g_unichar_iscntrl(point) && point != '\t') || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069) || point == 0xfffe || point == 0xffff;
}

} // namespace

std::string decodeText(std::string_view bytes, const std::string& encoding) {
  gsize read = 0;
  gsize written = 0;
  g_autoptr(GError) error = nullptr;
  g_autofree char* converted = g_convert(bytes.empty() ? "" : bytes.data(), std::ssize(bytes),
                                         "UTF-8", encoding.c_str(), &read, &written, &error);
  if (g_error_matches(error, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION))
    throw InputError(fmt::format("`iconv -l` lists no encoding '{}'; save the file as UTF-8",
                                 printable(encoding)));
  std::string_view text(converted, converted ? written : 0);
  if (const bool isCut = error || read < bytes.size();
      isCut || text.find('\0') != std::string_view::npos)
    throw InputError(
        fmt::format("line {} is not {} text; save the file as UTF-8",
                    1 + std::ranges::count(
                            isCut ? bytes.substr(0, read) : text.substr(0, text.find('\0')), '\n'),
                    printable(encoding)));
  constexpr std::string_view byteOrderMark = "\uFEFF";
  return std::string(text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0));
}

std::string validUtf8(std::string_view text) {
  g_autofree char* valid = g_utf8_make_valid(text.empty() ? "" : text.data(), std::ssize(text));
  return valid;
}

std::string endOf(std::string_view text, std::size_t bytes) {
  if (text.size() > bytes) {
    text.remove_prefix(text.size() - bytes);
    if (const std::size_t lineEnd = text.find('\n'); lineEnd < bytes / 2)
      text.remove_prefix(lineEnd + 1);
  }
  return validUtf8(text);
}

std::string printable(std::string_view text) {
  const std::string valid = validUtf8(text);
  std::string shown;
  for (const char* at = valid.c_str(); *at != '\0'; at = g_utf8_next_char(at))
    if (const gunichar point = g_utf8_get_char(at); !isControl(point))
      shown.append(at, g_utf8_next_char(at) - at);
    else
      shown += point < 0x80 ? fmt::format("\\x{:02x}", point) : fmt::format("\\u{:04x}", point);
  return shown;
}

std::size_t displayWidth(std::string_view text) {
  const std::string valid = validUtf8(text);
  std::size_t width = 0;
  for (const char* at = valid.c_str(); *at != '\0'; at = g_utf8_next_char(at))
    if (const gunichar point = g_utf8_get_char(at); !g_unichar_iszerowidth(point))
      width += g_unichar_iswide(point) ? 2 : 1;
  return width;
}

std::vector<std::string> shellWords(const std::string& line) {
  int count = 0;
  g_auto(GStrv) words = nullptr;
  g_autoptr(GError) error = nullptr;
  if (!g_shell_parse_argv(line.c_str(), &count, &words, &error) &&
      error->code != G_SHELL_ERROR_EMPTY_STRING)
    throw InputError("the command has an unclosed quote");
  return {words, words + count};
}

} // namespace irfarm
