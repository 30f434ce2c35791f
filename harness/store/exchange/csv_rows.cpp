#include "harness/store/exchange/csv_rows.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/store/exchange/imported.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/spirit/home/x3.hpp>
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

std::string_view firstLineOf(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

void readCsvRows(std::string_view text, char separator, std::size_t firstLine,
                 const std::function<bool(const CsvRow&)>& visit) {
  namespace x3 = boost::spirit::x3;
  const auto opening = *x3::lit(' ') >> '"';
  const auto quoted =
      opening >> *(('"' >> x3::char_('"')) | ~x3::char_('"')) >> '"' >> *x3::lit(' ');
  const auto plain = !opening >> *(x3::char_ - separator - x3::eol);

  CsvRow row{.line = firstLine};
  const auto fail = [&](std::string_view cause) {
    throw InputError(fmt::format("line {}, column {}: {}", row.line, row.cells.size(), cause));
  };
  for (const char* at = text.begin(); at != text.end(); row.cells.clear()) {
    const char* start = at;
    do {
      std::string& cell = row.cells.emplace_back();
      if (row.cells.size() > limits::columns)
        fail(fmt::format("a row may have {} columns at most", limits::columns));
      if (x3::parse(at, text.end(), plain, cell))
        cell = std::string(trim(cell));
      else if (!x3::parse(at, text.end(), quoted, cell))
        fail("a quote is never closed");
    } while (x3::parse(at, text.end(), separator));
    if (!x3::parse(at, text.end(), x3::eol | x3::eoi))
      fail("text follows a closing quote; a quote inside quotes is written twice");
    if (!visit(row))
      return;
    row.line += std::max<std::size_t>(std::count(start, at, '\n'), 1);
  }
}

std::string csvCell(std::string_view text) {
  std::string cell = (needsGuard(text) ? "'" : "") + validUtf8(text);
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos && trim(cell) == cell)
    return cell;
  return fmt::format("\"{}\"", boost::replace_all_copy(cell, "\"", "\"\""));
}

std::string_view unguarded(std::string_view text) {
  return text.starts_with('\'') && needsGuard(text) ? text.substr(1) : text;
}

} // namespace irfarm::exchange
