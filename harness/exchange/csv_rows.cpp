#include "harness/exchange/csv_rows.h"

#include "harness/exchange/imported.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::exchange {
namespace {

/// Text that already looks guarded needs a guard too, or reading would take its apostrophe.
bool needsGuard(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
}

} // namespace

bool CsvRows::next() {
  if (rest.empty())
    return false;
  cells.clear();
  line = nextLine++;
  const auto endsCell = [&](char letter) {
    return letter == separator || letter == '\r' || letter == '\n';
  };
  for (bool isLast = false; !isLast;) {
    Cell& cell = cells.emplace_back();
    if (cells.size() > limits::columns)
      fail(fmt::format("a row may have {} columns at most", limits::columns));
    const std::size_t start = rest.find_first_not_of(' ');
    if (start != std::string_view::npos && rest[start] == '"') {
      rest.remove_prefix(start + 1);
      takeQuoted(cell);
    }
    const std::string_view plain(rest.begin(), std::ranges::find_if(rest, endsCell));
    if (!cell.isQuoted)
      cell.text = plain;
    else if (!stripped(plain).empty())
      fail("text follows a closing quote; a quote inside quotes is written twice");
    rest.remove_prefix(plain.size());
    isLast = !rest.starts_with(separator);
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
  }
  return true;
}

void CsvRows::takeQuoted(Cell& cell) {
  cell.isQuoted = true;
  while (true) {
    const std::size_t quote = rest.find('"');
    if (quote == std::string_view::npos)
      fail("a quote is never closed");
    cell.text += rest.substr(0, quote);
    rest.remove_prefix(quote + 1);
    if (!rest.starts_with('"'))
      break;
    cell.text += '"';
    rest.remove_prefix(1);
  }
  nextLine += std::ranges::count(cell.text, '\n');
}

void CsvRows::fail(std::string_view cause) const {
  throw InputError(fmt::format("line {}, column {}: {}", line, cells.size(), cause));
}

std::string csvCell(std::string_view text) {
  std::string cell = (needsGuard(text) ? "'" : "") + validUtf8(text);
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos && stripped(cell) == cell)
    return cell;
  return fmt::format("\"{}\"", fmt::join(split(cell, '"'), "\"\""));
}

std::string_view unguarded(std::string_view text) {
  return text.starts_with('\'') && needsGuard(text) ? text.substr(1) : text;
}

} // namespace irfarm::exchange
