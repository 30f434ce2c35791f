#pragma once

#include "harness/exchange/csv_header.h"

#include <functional>

namespace irfarm::exchange {

/// The rows below a CSV's header, with their cells by name. The text must outlive it.
class CsvTable {
public:
  explicit CsvTable(std::string_view text) : header(findHeader(text)), rows(header.rows) {}

  /// Passes over blank rows, comments and repeated headers. An InputError from `visit` gains the
  /// line, and the column that was read last.
  void forEachRow(const std::function<void()>& visit);

  // Of the row that is being visited.
  std::string_view firstFilled() const;
  /// Empty if the file has no such column.
  std::string_view cell(Column column);
  /// The cell, if it is short enough for a name.
  std::string name(Column column);

protected:
  CsvHeader header;
  CsvRows rows;
  Column current = Column::Value;
};

} // namespace irfarm::exchange
