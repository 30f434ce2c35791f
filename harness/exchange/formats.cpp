// Tells a file's encoding and format, and hands it to that format's reader.

#include "harness/exchange/imported.h"
#include "harness/suite/encoding.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace irfarm::exchange {
namespace {

void requireText(std::string_view bytes) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xd0\xcf\x11\xe0"))
    throw InputError("it is a workbook or an archive; save the sheet as CSV");
  if (bytes.starts_with("\x1f\x8b"))
    throw InputError("it is compressed; unpack it first");
  if (bytes.starts_with("\x89HDF"))
    throw InputError("it is an HDF5 file; a run of irfarm's only needs copying into the store");
  for (const char ending : {'\n', '\r'})
    if (std::cmp_greater(std::ranges::count(bytes, ending), limits::lines))
      throw InputError(fmt::format("it has more than {} lines; split it", limits::lines));
}

std::string converted(std::string_view bytes, const std::string& encoding) {
  std::optional<std::string> text = suite::convertText(std::string(bytes), encoding.c_str());
  if (!text)
    throw InputError(fmt::format("it is not in the encoding {}, or `iconv -l` does not list that",
                                 cited(encoding)));
  return std::move(*text);
}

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

Imported readText(std::string_view text, const Hints& hints) {
  if (trim(text).empty())
    throw InputError("it is empty");
  const std::string_view json = jsonIn(text);
  return json.empty() ? readCsv(text, hints) : readJson(json);
}

} // namespace

Imported readImport(const std::string& file, std::string_view bytes, const Hints& hints) {
  try {
    requireText(bytes);
    suite::Problems problems(file);
    return readText(hints.encoding.empty()
                        ? suite::decodeText(bytes, problems)
                        : suite::decodeText(converted(bytes, hints.encoding), problems),
                    hints);
  } catch (const suite::Problems::Raised& error) {
    throw InputError(std::string(error.what()) + ", or give its own, as --encoding windows-1252");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", printable(file), error.what()));
  }
}

} // namespace irfarm::exchange
