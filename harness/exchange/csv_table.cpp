#include "harness/exchange/csv_table.h"

#include "harness/exchange/imported.h"
#include "harness/exchange/numbers.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <fmt/format.h>

namespace irfarm::exchange {

void CsvTable::forEachRow(const std::function<void()>& visit) {
  for (rows = header.rows; rows.next();) {
    if (firstFilled().empty() ||
        (!header.isExport && firstFilled().starts_with("# ") &&
         !readNumber(cell(Column::Value)).with(DecimalMark::Point)) ||
        (folded(cell(Column::Workload)) == "workload" &&
         folded(cell(Column::Value)).starts_with("value")))
      continue;
    for (std::size_t place = header.width; place < rows.cells.size(); ++place)
      if (!stripped(rows.cells[place].text).empty())
        throw InputError(fmt::format(
            "line {}, column {}: the header has only {}; a cell that holds {} needs quotes",
            rows.line, place + 1, countOf(header.width, "column"), cited({&rows.separator, 1})));
    try {
      visit();
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}, column {} ({}): {}", rows.line,
                                   header.placeOf(current).value_or(0) + 1,
                                   columnNames[static_cast<std::size_t>(current)], error.what()));
    }
  }
}

std::string_view CsvTable::firstFilled() const {
  for (const Cell& each : rows.cells)
    if (const std::string_view text = stripped(each.text); !text.empty())
      return text;
  return "";
}

std::string_view CsvTable::cell(Column column) {
  const std::optional<std::size_t>& place = header.placeOf(column);
  current = place ? column : current;
  if (!place || *place >= rows.cells.size())
    return "";
  const Cell& found = rows.cells[*place];
  const std::string_view text = found.text;
  return unguarded(header.isExport && found.isQuoted ? text : stripped(text));
}

std::string CsvTable::name(Column column) {
  std::string text = checkedName(cell(column));
  if (!header.isExport)
    std::erase(text, '\r');
  return text;
}

} // namespace irfarm::exchange
