#pragma once

// The syntax of CSV in both directions, as a grammar for Boost.Spirit.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace irfarm::exchange {

struct CsvRow {
  std::vector<std::string> cells; ///< Without the blanks outside their quotes.
  std::size_t line = 0;           ///< On which it starts.
};

/// Gives `visit` each row, until that returns false. Throws InputError, which
/// names the line and column.
void readCsvRows(std::string_view text, char separator, std::size_t firstLine,
                 const std::function<bool(const CsvRow&)>& visit);

/// The first line with its end, which may be LF, CRLF or CR.
std::string_view firstLineOf(std::string_view text);

/// Quoted if need be, and after an apostrophe if a spreadsheet would take it for a formula.
std::string csvCell(std::string_view text);
/// Without that apostrophe.
std::string_view unguarded(std::string_view text);

} // namespace irfarm::exchange
