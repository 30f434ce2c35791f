#include "harness/report/table.h"

#include "harness/base/support/text.h"
#include "harness/report/markdown.h"

#include <algorithm>
#include <numeric>

namespace irfarm::report {
namespace {

constexpr std::size_t gap = 2;

std::size_t longestWordOf(std::string_view text) {
  std::size_t longest = 0;
  for (const std::string_view word : split(text, ' '))
    longest = std::max(longest, displayWidth(word));
  return longest;
}

} // namespace

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    isRightAligned.push_back(heading.starts_with('>'));
    heading = printable(heading.substr(isRightAligned.back()));
  }
  rows.push_back({std::move(headings)});
}

void Table::add(std::vector<std::string> cells, std::string remark) {
  cells.resize(isRightAligned.size());
  std::ranges::transform(cells, cells.begin(), printable);
  rows.push_back({std::move(cells), std::move(remark)});
}

std::vector<std::size_t> Table::columnWidths(std::size_t room) const {
  std::vector<std::size_t> needed(isRightAligned.size());
  std::vector<std::size_t> widths(isRightAligned.size());
  std::vector<std::size_t> longestWord(isRightAligned.size());
  std::size_t gaps = 0;
  for (std::size_t column = 0; column < widths.size(); ++column) {
    for (auto row = rows.begin() + 1; row != rows.end(); ++row)
      needed[column] = std::max(needed[column], displayWidth(row->cells[column]));
    for (const Row& row : rows)
      longestWord[column] = std::max(longestWord[column], longestWordOf(row.cells[column]));
    if (needed[column] > 0) {
      widths[column] = std::max(needed[column], displayWidth(rows.front().cells[column]));
      widths[column] = std::min(widths[column], room);
      gaps += gap;
    }
  }
  // Text gives way at its spaces first, then by overflowing. Numbers are kept whole.
  const auto slack = [&](std::size_t column) {
    const std::size_t width = widths[column];
    if (width <= gap || (isRightAligned[column] && width <= needed[column]))
      return std::pair(false, std::size_t{0});
    return std::pair(width > longestWord[column], width);
  };
  std::vector<std::size_t> columns(widths.size());
  std::iota(columns.begin(), columns.end(), 0);
  while (std::accumulate(widths.begin(), widths.end(), gaps) > room + gap) {
    const std::size_t widest = std::ranges::max(columns, {}, slack);
    if (slack(widest).second == 0)
      break;
    --widths[widest];
  }
  return widths;
}

std::string Table::inMarkdown() const {
  std::string text;
  for (const Row& row : rows) {
    std::vector<std::string> cells = row.cells;
    cells.push_back(text.empty() ? "notes" : row.remark);
    std::ranges::transform(cells, cells.begin(), markdown::prose);
    const bool isHeading = text.empty();
    text += markdown::tableRow(cells);
    if (isHeading) {
      for (const bool isRight : isRightAligned)
        text += isRight ? "|--:" : "|---";
      text += "|---|\n";
    }
  }
  return text + '\n';
}

std::string Table::render(std::size_t indent, Style style) const {
  if (style.isMarkdown)
    return inMarkdown();
  const std::vector<std::size_t> widths = columnWidths(lineColumns - indent);
  std::string text;
  for (const Row& row : rows) {
    std::vector<std::string> lines;
    std::size_t start = indent;
    std::size_t top = 0;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0)
        continue;
      const std::string& cell = row.cells[column];
      const bool overflows =
          longestWordOf(cell) > widths[column] && start + longestWordOf(cell) <= lineColumns;
      const std::vector<std::string> pieces =
          breakLines(cell, overflows ? lineColumns - start : widths[column]);
      lines.resize(std::max(lines.size(), top + pieces.size()));
      for (std::size_t index = 0; index < pieces.size(); ++index) {
        const std::size_t at = start + (isRightAligned[column] && !overflows
                                            ? widths[column] - displayWidth(pieces[index])
                                            : 0);
        std::string& line = lines[top + index];
        line.append(at - displayWidth(line), ' ').append(pieces[index]);
      }
      top += overflows ? pieces.size() : 0;
      start += widths[column] + gap;
    }
    if (const std::string& first = row.cells.front();
        !lines.empty() && lines[0].compare(indent, first.size(), first) == 0)
      lines[0].replace(indent, first.size(), style.paint(first));
    for (const std::string& line : lines)
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    if (!row.remark.empty())
      text += wrap(row.remark, indent + 4);
  }
  return text;
}

} // namespace irfarm::report
