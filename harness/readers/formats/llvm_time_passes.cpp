// LLVM's -time-passes: "   0.0040 ( 31.2%)   0.0040 ( 31.2%)   0.0041 ( 30.9%)  InstCombinePass"

#include "harness/base/support/text.h"
#include "harness/readers/report_builder.h"

#include <map>
#include <sstream>

namespace irfarm::readers::llvm_time_passes {
namespace {

/// "   ---User Time---   --User+System--   ---Wall Time---  --- Name ---", as User Time and so on.
/// LLVM leaves out a column whose total is zero.
std::vector<std::string> columnsOf(std::string_view header) {
  std::vector<std::string> columns;
  for (const std::string_view piece : split(header, '-'))
    if (!trim(piece).empty() && trim(piece) != "Name")
      columns.emplace_back(trim(piece));
  return columns;
}

std::optional<Phase> readRow(std::string_view line, const std::vector<std::string>& columns) {
  std::istringstream cells{std::string(line)};
  std::map<std::string, double> values;
  for (const std::string& column : columns) {
    // Dashes stand for a time in a table whose total is zero.
    if (std::string dashes; (cells >> std::ws).peek() == '-' && column != "Mem" && cells >> dashes)
      continue;
    if (!(cells >> values[column]))
      return std::nullopt;
    if ((cells >> std::ws).peek() == '(')
      cells.ignore(std::ssize(line), ')');
  }
  std::string name;
  std::getline(cells, name);
  // The old pass manager numbers the instances of a pass, as "Machine LICM #2".
  if (const std::size_t mark = name.rfind(" #");
      mark != std::string::npos &&
      name.find_first_not_of("0123456789\r", mark + 2) == std::string::npos)
    name.resize(mark);
  return Phase{.name = std::string(trim(name)),
               .cpuSeconds = values["User+System"],
               .wallSeconds = values["Wall Time"]};
}

/// There is a table each for passes, analyses, instruction selection and so on.
Report parse(std::string_view standardError) {
  ReportBuilder builder;
  bool hasTable = false;
  std::vector<std::string> columns; // Empty outside a table.
  for (const std::string_view line : split(standardError, '\n'))
    if (trim(line).ends_with("--- Name ---")) {
      hasTable = true;
      columns = columnsOf(line);
    } else if (const auto phase = columns.empty() ? std::nullopt : readRow(line, columns)) {
      if (phase->name == "Total")
        columns.clear();
      else if (!phase->name.empty())
        builder.add(*phase);
    }
  if (!hasTable)
    throw InputError("no timing report on standard error; the command needs -time-passes, or "
                     "Clang's -ftime-report");
  if (!columns.empty())
    throw InputError("the timing report on standard error ends before its Total row");
  return std::move(builder).finish();
}

} // namespace

Reader reader() {
  return {.name = "llvm-time-passes", .source = Source::StandardError, .parse = parse};
}

} // namespace irfarm::readers::llvm_time_passes
