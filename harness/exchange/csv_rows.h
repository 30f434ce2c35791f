#pragma once

// The syntax of CSV, in both directions.

#include <string>
#include <string_view>
#include <vector>

namespace irfarm::exchange {

struct Cell {
  std::string text;
  bool isQuoted = false;
};

/// A place in a text, which must outlive it. A copy reads on from the same place.
class CsvRows {
public:
  CsvRows(std::string_view text, char separator, std::size_t firstLine = 1)
      : separator(separator), rest(text), nextLine(firstLine) {}

  /// False at the end. Throws InputError, which names the line and column.
  bool next();

  char separator;
  std::vector<Cell> cells;
  std::size_t line = 0; ///< On which the row starts.

private:
  void takeQuoted(Cell& cell);
  [[noreturn]] void fail(std::string_view cause) const;

  std::string_view rest;
  std::size_t nextLine;
};

/// Quoted if need be, and after an apostrophe if a spreadsheet would take it for a formula.
std::string csvCell(std::string_view text);
/// Without that apostrophe.
std::string_view unguarded(std::string_view text);

} // namespace irfarm::exchange
