#include "harness/report/table.h"

#include "harness/support/text.h"

#include <algorithm>

namespace irfarm::report {

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    isRightAligned.push_back(heading.starts_with('>'));
    heading.erase(0, isRightAligned.back());
  }
  rows.push_back({std::move(headings)});
}

void Table::add(std::vector<std::string> cells, std::string remark) {
  cells.resize(isRightAligned.size());
  std::ranges::transform(cells, cells.begin(), printable);
  rows.push_back({std::move(cells), std::move(remark)});
}

std::string Table::render() const {
  std::vector<std::size_t> widths(isRightAligned.size());
  for (std::size_t column = 0; column < widths.size(); ++column) {
    for (auto row = rows.begin() + 1; row != rows.end(); ++row)
      widths[column] = std::max(widths[column], displayWidth(row->cells[column]));
    if (widths[column] > 0)
      widths[column] = std::max(widths[column], displayWidth(rows.front().cells[column]));
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0)
        continue;
      const std::string& cell = row.cells[column];
      const std::string padding(widths[column] - displayWidth(cell), ' ');
      line += isRightAligned[column] ? padding + cell : cell + padding;
      line += "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    if (!row.remark.empty())
      text += wrap(row.remark, 4);
  }
  return text;
}

std::string wrap(const std::string& text, std::size_t indent) {
  constexpr std::size_t columns = 100;
  const std::string safe = printable(text);
  std::string wrapped;
  std::size_t used = 0;
  for (const std::string_view word : split(safe, ' ')) {
    if (used > 0 && used + 1 + displayWidth(word) > columns) {
      wrapped += '\n';
      used = 0;
    }
    const std::size_t gap = used == 0 ? indent : 1;
    wrapped.append(gap, ' ').append(word);
    used += gap + displayWidth(word);
  }
  return wrapped + '\n';
}

} // namespace irfarm::report
