// Tells a file's format, and hands it to that format's reader.

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/store/exchange/imported.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace irfarm::exchange {
namespace {

/// Empty if it is not JSON. A benchmark program may print anything before its report.
std::string_view jsonIn(std::string_view text) {
  const std::string_view all = trim(text);
  if (all.starts_with('{') || (all.starts_with('[') && all.ends_with(']')))
    return text;
  for (std::size_t at = all.find("\n{"); at != std::string_view::npos; at = all.find("\n{", at + 1))
    if (trim(all.substr(at + 2)).starts_with("\"context\""))
      return all.substr(at + 1);
  return "";
}

std::string textOf(std::string_view bytes, const std::string& encoding) {
  for (const char ending : {'\n', '\r'})
    if (std::cmp_greater(std::ranges::count(bytes, ending), limits::lines))
      throw InputError(fmt::format("it has more than {} lines; split it", limits::lines));
  try {
    return decodeText(bytes, encoding);
  } catch (const InputError& error) {
    throw InputError(fmt::format(
        "{} CSV or JSON, or give its --encoding, such as utf-16 or windows-1252", error.what()));
  }
}

} // namespace

Imported readImport(const std::string& file, std::string_view bytes, const Hints& hints) {
  try {
    const std::string text = textOf(bytes, hints.encoding);
    if (trim(text).empty())
      throw InputError("it is empty");
    const std::string_view json = jsonIn(text);
    return json.empty() ? readCsv(text, hints) : readJson(json);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", printable(file), error.what()));
  }
}

} // namespace irfarm::exchange
