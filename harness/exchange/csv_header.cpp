#include "harness/exchange/csv_header.h"

#include "harness/exchange/imported.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::exchange {
namespace {

constexpr std::size_t linesSearched = 100;

/// "Value (ms)" as "value" and "ms".
std::pair<std::string, std::string_view> nameAndUnit(std::string_view cell) {
  cell = stripped(cell);
  if (cell.starts_with('#'))
    cell.remove_prefix(1);
  const std::size_t open = cell.find_first_of("([");
  if (open != std::string_view::npos && (cell.ends_with(')') || cell.ends_with(']')) &&
      folded(cell.substr(0, open)) == "value")
    return {"value", stripped(cell.substr(open + 1, cell.size() - open - 2))};
  return {folded(cell), ""};
}

bool names(const CsvRows& rows, std::string_view name) {
  return std::ranges::any_of(
      rows.cells, [&](const Cell& cell) { return nameAndUnit(cell.text).first == name; });
}

CsvHeader headerAt(const CsvRows& rows) {
  CsvHeader header{rows};
  header.isExport = names(rows, "pairedwith") && names(rows, "sample") && names(rows, "run");
  for (std::size_t place = 0; place < rows.cells.size(); ++place) {
    const auto [name, unit] = nameAndUnit(rows.cells[place].text);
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
      throw InputError(fmt::format("line {}, column {}: column {} is named {} too", rows.line,
                                   place + 1, *header.places[index] + 1, cited(name)));
    header.places[index] = place;
    if (!unit.empty())
      header.unit = unit;
  }
  return header;
}

} // namespace

CsvHeader findHeader(std::string_view text) {
  std::string separators = ",;\t|";
  std::string nearest;
  for (std::size_t line = 1; line <= linesSearched && !text.empty(); ++line) {
    const std::string_view own = text.substr(0, text.find_first_of("\r\n"));
    if (own.size() == 5 && folded(own.substr(0, 4)) == "sep=")
      separators = own.substr(4);
    for (const char separator : separators) {
      // A header's cell may hold a line break, and a title may hold anything.
      CsvRows rows(text, separator, line);
      try {
        rows.next();
      } catch (const InputError&) {
        continue;
      }
      const bool hasWorkload = names(rows, "workload");
      const bool hasValue = names(rows, "value");
      if (hasWorkload && hasValue)
        return headerAt(rows);
      if (nearest.empty() && (hasWorkload || hasValue))
        nearest = fmt::format("line {}: the header {} has no column '{}'", line, cited(own),
                              hasValue ? "workload" : "value");
    }
    text.remove_prefix(own.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  }
  if (!nearest.empty())
    throw InputError(nearest);
  throw InputError(fmt::format("it is not JSON, and none of its first {} lines is a CSV header "
                               "with the columns 'workload' and 'value'",
                               linesSearched));
}

} // namespace irfarm::exchange
