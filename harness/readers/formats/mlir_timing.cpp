#include "harness/base/support/text.h"
#include "harness/readers/report_builder.h"

#include <charconv>

namespace irfarm::readers::mlir_timing {
namespace {

constexpr const char* cutShort = "the timing report on standard error ends before its Total row";

/// A row's wall time. Its "user" time is the wall time of all threads summed, and not CPU time.
struct Row {
  std::string_view name;
  double wallSeconds = 0;
};

/// Reads from the front of a text, skipping blanks before each token.
class Cursor {
public:
  explicit Cursor(std::string_view text) : text(text) {}

  bool take(std::string_view token) {
    skipBlanks();
    if (!text.starts_with(token))
      return false;
    text.remove_prefix(token.size());
    return true;
  }

  bool takeNumber(double& number) {
    skipBlanks();
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(end - text.data());
    return error == std::errc();
  }

  bool takeKey(std::string_view quoted) { return take(quoted) && take(":"); }

  std::string_view rest() const { return text; }

private:
  void skipBlanks() {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  }

  std::string_view text;
};

/// "0.0004 ( 17.2%)  0.0003 ( 12.7%)  CSE". Wall time is the last column.
std::optional<Row> readTextRow(std::string_view line, int columns) {
  Cursor cursor(line);
  Row row;
  for (double percent = 0; columns > 0; --columns)
    if (!cursor.takeNumber(row.wallSeconds) || !cursor.take("(") || !cursor.takeNumber(percent) ||
        !cursor.take("%)"))
      return std::nullopt;
  row.name = trim(cursor.rest());
  return row.name.empty() ? std::nullopt : std::optional(row);
}

void findTextRows(std::string_view text, std::vector<Row>& rows) {
  int columns = 0; // 0 outside a report.
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (trim(line).ends_with("----Name----") && line.find("Wall Time") != std::string_view::npos) {
      columns = line.find("User Time") == std::string_view::npos ? 1 : 2;
    } else if (const std::optional<Row> row = columns ? readTextRow(line, columns) : std::nullopt) {
      rows.push_back(*row);
      if (row->name == "Total")
        columns = 0;
    }
  }
}

/// `text` follows `"wall"` in `"wall": {"duration": 0.1, "percentage": 9.3}, "name": "CSE"`.
std::optional<Row> readJsonRow(std::string_view text) {
  Cursor cursor(text);
  Row row;
  double percent = 0;
  if (!cursor.take(":") || !cursor.take("{") || !cursor.takeKey(R"("duration")") ||
      !cursor.takeNumber(row.wallSeconds) || !cursor.take(",") ||
      !cursor.takeKey(R"("percentage")") || !cursor.takeNumber(percent) || !cursor.take("}") ||
      !cursor.take(",") || !cursor.takeKey(R"("name")") || !cursor.take("\""))
    return std::nullopt;
  const std::string_view rest = cursor.rest();
  for (std::size_t end = rest.find('"', 1); end != std::string_view::npos;
       end = rest.find('"', end + 1))
    if (Cursor after(rest.substr(end + 1));
        after.take("}") || (after.take(",") && after.takeKey(R"("passes")")))
      return Row{rest.substr(0, end), row.wallSeconds};
  throw InputError(cutShort);
}

/// Scanned rather than parsed: MLIR escapes nothing in names, prints a bare nan, and shares the
/// stream with diagnostics.
void findJsonRows(std::string_view text, std::vector<Row>& rows) {
  constexpr std::string_view key = R"("wall")";
  for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key)) {
    text.remove_prefix(at + key.size());
    if (const std::optional<Row> row = readJsonRow(text)) {
      rows.push_back(*row);
      text.remove_prefix(row->name.data() + row->name.size() - text.data());
    }
  }
}

Report parse(std::string_view standardError) {
  std::vector<Row> rows;
  findTextRows(standardError, rows);
  findJsonRows(standardError, rows);
  if (rows.empty())
    throw InputError("no timing report on standard error; the command needs --mlir-timing");
  if (rows.back().name != "Total")
    throw InputError(cutShort);

  ReportBuilder builder;
  for (const Row& row : rows)
    if (row.name != "Total" && row.name != "root") // The list display has the total as both.
      builder.add(Phase{.name = std::string(row.name), .wallSeconds = row.wallSeconds});
  return std::move(builder).finish();
}

} // namespace

Reader reader() {
  return {.name = "mlir-timing",
          .source = Source::StandardError,
          .parse = parse,
          .hasOnlyWallTimers = true};
}

} // namespace irfarm::readers::mlir_timing
