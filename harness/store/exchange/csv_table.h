#pragma once

#include "harness/store/exchange/csv_header.h"

#include <functional>

namespace irfarm::exchange {

/// The rows below a CSV's header, with their cells by name. The text must outlive it.
class CsvTable {
public:
  explicit CsvTable(std::string_view text) : header(findHeader(text)) {}

  /// Passes over blank rows and repeated headers. An InputError from `visit` gains the
  /// line, and the column that was read last.
  void forEachRow(const std::function<void()>& visit);

  // Of the row that is being visited.

  /// Empty if the file has no such column.
  std::string_view cell(Column column);
  /// The cell, if it is short enough for a name.
  std::string name(Column column);

protected:
  CsvHeader header;
  const CsvRow* row = nullptr;
  Column current = Column::Value;
};

} // namespace irfarm::exchange
