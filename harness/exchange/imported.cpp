#include "harness/exchange/imported.h"

#include "harness/suite/encoding.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace irfarm::exchange {
namespace {

std::string cut(std::string_view text, std::size_t length) {
  if (text.size() <= length)
    return validUtf8(text);
  while (length > 0 && (text[length] & 0xc0) == 0x80)
    --length;
  return validUtf8(text.substr(0, length)) + "…";
}

void requireText(std::string_view bytes) {
  if (bytes.size() > limits::bytes)
    throw InputError(fmt::format("it is larger than {} MiB; split it", limits::bytes >> 20));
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

/// A benchmark program may print something before its report.
bool isJson(std::string_view text) {
  text = trim(text);
  if (text.starts_with('{') || (text.starts_with('[') && text.ends_with(']')))
    return true;
  const std::size_t start = text.find("\n{");
  return start != std::string_view::npos && trim(text.substr(start + 2)).starts_with("\"context\"");
}

} // namespace

Imported readImport(const std::string& file, std::string_view bytes, const Hints& hints) {
  const auto inFile = [&](const auto& step) {
    try {
      return step();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", printable(file), error.what()));
    }
  };
  std::optional<std::string> converted;
  inFile([&] {
    requireText(bytes);
    if (hints.encoding.empty())
      return;
    converted = suite::convertText(std::string(bytes), hints.encoding.c_str());
    if (!converted)
      throw InputError(fmt::format("it is not in the encoding {}, or `iconv -l` does not list that",
                                   cited(hints.encoding)));
  });
  std::string text;
  try {
    suite::Problems problems(file);
    text = suite::decodeText(converted ? *converted : bytes, problems);
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) + ", or give its own, as --encoding windows-1252");
  }
  return inFile([&] {
    if (trim(text).empty())
      throw InputError("it is empty");
    return isJson(text) ? readJson(text) : readCsv(text, hints);
  });
}

Value SeriesTable::valueOf(const record::Series& series, double value) {
  if (++count > limits::values)
    throw InputError(fmt::format("the file has more than {} values; split it", limits::values));
  if (!std::isfinite(value))
    throw InputError("the value is too large");
  const auto [place, isNew] = numbers.try_emplace({series.phase, series.metric}, all.size());
  if (isNew) {
    checkedName(series.phase);
    checkedName(series.unit);
    all.push_back(series);
  }
  if (all[place->second] == series)
    return {place->second, value};
  // Workloads may each have their own idea of a name.
  const std::string rest = fmt::format("{}\n{}\n{}{}", series.metric, checkedName(series.unit),
                                       series.higherIsBetter, static_cast<int>(series.precision));
  const auto [other, isOtherNew] = numbers.try_emplace({series.phase, rest}, all.size());
  if (isOtherNew)
    all.push_back(series);
  return {other->second, value};
}

std::string checkedName(std::string_view name) {
  if (name.size() > limits::nameBytes)
    throw InputError(
        fmt::format("the name {} is longer than {} bytes", cited(name), limits::nameBytes));
  return validUtf8(name);
}

std::string briefMessage(std::string_view message) { return cut(message, 500); }

std::string cited(std::string_view text) { return "'" + printable(cut(text, 60)) + "'"; }

std::string folded(std::string_view text) {
  std::string word;
  for (const char letter : stripped(text))
    if (std::string_view(" \t\r\n_-").find(letter) == std::string_view::npos)
      word += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return word;
}

std::string_view stripped(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    text = trim(text);
    for (const std::string_view space : {"\u00a0", "\u2009", "\u202f", "\u200b", "\ufeff"}) {
      if (text.starts_with(space))
        text.remove_prefix(space.size());
      if (text.ends_with(space))
        text.remove_suffix(space.size());
    }
  }
  return text;
}

bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

} // namespace irfarm::exchange
