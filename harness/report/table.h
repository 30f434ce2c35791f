#pragma once

#include "harness/report/terminal.h"

namespace irfarm::report {

/// Text in aligned columns. Cells are made safe for a terminal.
class Table {
public:
  /// A heading that starts with '>' is that of a right-aligned column.
  explicit Table(std::vector<std::string> headings);

  /// `remark` goes on a line of its own below the row.
  void add(std::vector<std::string> cells, std::string remark = "");

  bool isEmpty() const { return rows.size() == 1; }
  /// Leaves out any column whose cells are all empty. Where a line would be too long, the widest
  /// cells go on over several, and a word that is too long pushes the rest of its row a line down.
  /// `style` paints the first column.
  std::string render(std::size_t indent = 0, Style style = {}) const;

private:
  struct Row {
    std::vector<std::string> cells;
    std::string remark;
  };

  std::vector<std::size_t> columnWidths(std::size_t room) const;
  std::string inMarkdown() const;

  std::vector<bool> isRightAligned;
  std::vector<Row> rows;
};

} // namespace irfarm::report
