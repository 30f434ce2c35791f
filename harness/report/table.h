#pragma once

#include <string>
#include <vector>

namespace irfarm::report {

/// Text in aligned columns. Cells are made safe for a terminal.
class Table {
public:
  /// A heading that starts with '>' is that of a right-aligned column.
  explicit Table(std::vector<std::string> headings);

  /// `remark` goes on a line of its own below the row.
  void add(std::vector<std::string> cells, std::string remark = "");

  bool isEmpty() const { return rows.size() == 1; }
  /// Leaves out any column whose cells are all empty.
  std::string render() const;

private:
  struct Row {
    std::vector<std::string> cells;
    std::string remark;
  };

  std::vector<bool> isRightAligned;
  std::vector<Row> rows;
};

/// Breaks `text` at spaces into lines of up to 100 columns, each after `indent` spaces.
std::string wrap(const std::string& text, std::size_t indent = 0);

} // namespace irfarm::report
