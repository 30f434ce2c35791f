#include "harness/store/exchange/csv_table.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/store/exchange/imported.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::exchange {

void CsvTable::forEachRow(const std::function<void()>& visit) {
  readCsvRows(header.text, header.separator, header.row.line, [&](const CsvRow& next) {
    row = &next;
    const std::size_t value = *header.placeOf(Column::Value);
    if (std::ranges::all_of(next.cells, &std::string::empty) ||
        (value < next.cells.size() && next.cells[value] == header.row.cells[value]))
      return true;
    for (std::size_t place = header.width; place < next.cells.size(); ++place)
      if (!next.cells[place].empty())
        throw InputError(fmt::format(
            "line {}, column {}: the header has only {}; a cell that holds {} needs quotes",
            next.line, place + 1, countOf(header.width, "column"), cited({&header.separator, 1})));
    try {
      visit();
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}, column {} ({}): {}", next.line,
                                   header.placeOf(current).value_or(0) + 1,
                                   columnNames[static_cast<std::size_t>(current)], error.what()));
    }
    return true;
  });
}

std::string_view CsvTable::cell(Column column) {
  const std::optional<std::size_t>& place = header.placeOf(column);
  current = place ? column : current;
  if (!place || *place >= row->cells.size())
    return "";
  const std::string_view text = row->cells[*place];
  return unguarded(header.isExport ? text : trim(text));
}

std::string CsvTable::name(Column column) {
  std::string text = checkedName(cell(column));
  if (!header.isExport)
    std::erase(text, '\r');
  return text;
}

} // namespace irfarm::exchange
