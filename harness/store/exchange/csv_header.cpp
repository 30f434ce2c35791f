#include "harness/store/exchange/csv_header.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/store/exchange/imported.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::exchange {
namespace {

constexpr std::size_t linesSearched = 100;

/// "Value (ms)" as "value" and "ms".
std::pair<std::string, std::string_view> nameAndUnit(std::string_view cell) {
  cell = trim(cell);
  if (cell.starts_with('#'))
    cell.remove_prefix(1);
  const std::size_t open = cell.find_first_of("([");
  if (open != std::string_view::npos && (cell.ends_with(')') || cell.ends_with(']')) &&
      folded(cell.substr(0, open)) == "value")
    return {"value", trim(cell.substr(open + 1, cell.size() - open - 2))};
  return {folded(cell), ""};
}

bool names(const CsvRow& row, std::string_view name) {
  return std::ranges::any_of(
      row.cells, [&](const std::string& cell) { return nameAndUnit(cell).first == name; });
}

CsvHeader headerAt(const CsvRow& row, char separator, std::string_view text) {
  CsvHeader header{row, separator, text};
  header.isExport = names(row, "pairedwith") && names(row, "sample") && names(row, "run");
  for (std::size_t place = 0; place < row.cells.size(); ++place) {
    const auto [name, unit] = nameAndUnit(row.cells[place]);
    if (name.empty())
      continue;
    header.width = place + 1;
    std::size_t index = 0;
    while (index < columnNames.size() && folded(columnNames[index]) != name)
      ++index;
    const bool isCommon = Column(index) >= Column::Subject && Column(index) <= Column::Machine;
    if (index == columnNames.size() || !(isCommon || header.isExport)) {
      header.others.push_back(place);
      continue;
    }
    if (header.places[index])
      throw InputError(fmt::format("line {}, column {}: column {} is named {} too", row.line,
                                   place + 1, *header.places[index] + 1, cited(name)));
    header.places[index] = place;
    if (!unit.empty())
      header.unit = unit;
  }
  return header;
}

} // namespace

CsvHeader findHeader(std::string_view text) {
  std::string nearest;
  for (std::size_t line = 1; line <= linesSearched && !text.empty(); ++line) {
    for (const char separator : {',', ';', '\t', '|'}) {
      CsvRow row;
      try {
        readCsvRows(text, separator, line, [&](const CsvRow& first) { return row = first, false; });
      } catch (const InputError&) {
        continue; // A title may hold anything.
      }
      const bool hasWorkload = names(row, "workload");
      const bool hasValue = names(row, "value");
      if (hasWorkload && hasValue)
        return headerAt(row, separator, text);
      if (nearest.empty() && hasWorkload != hasValue)
        nearest = fmt::format("line {}: the header has no column '{}'", row.line,
                              hasValue ? "workload" : "value");
    }
    text.remove_prefix(firstLineOf(text).size());
  }
  if (!nearest.empty())
    throw InputError(nearest);
  throw InputError(fmt::format("it is not JSON, and none of its first {} lines is a CSV header "
                               "with the columns 'workload' and 'value'",
                               linesSearched));
}

} // namespace irfarm::exchange
