// GCC's -ftime-report: " tree PRE    :   0.01 (  2%)   0.00 (  0%)   0.02 (  3%)   112k (  1%)"

#include "harness/base/support/text.h"
#include "harness/readers/report_builder.h"

#include <array>
#include <sstream>

namespace irfarm::readers::gcc_time_report {
namespace {

/// GCC up to 14 has the columns usr, sys and wall. Later ones have only wall.
std::optional<Phase> readRow(std::string_view line, bool hasCpuTimes) {
  const std::size_t colon = line.rfind(':');
  std::istringstream columns{std::string(line.substr(colon + 1))};
  std::array<double, 3> seconds{};
  for (double& each : std::span(seconds).last(hasCpuTimes ? 3 : 1)) {
    if (colon == std::string_view::npos || !(columns >> each))
      return std::nullopt;
    columns.ignore(std::ssize(line), ')');
  }
  // A | marks a timer that overlaps others.
  const std::string_view name = trim(line.substr(0, colon));
  return Phase{.name = std::string(name.substr(name.starts_with('|'))),
               .cpuSeconds = hasCpuTimes ? std::optional(seconds[0] + seconds[1]) : std::nullopt,
               .wallSeconds = seconds[2]};
}

/// Each source and each partition of a link has a table, and their times add up.
Report parse(std::string_view standardError) {
  ReportBuilder builder;
  bool hasTable = false;
  bool isInTable = false;
  bool hasCpuTimes = false;
  for (const std::string_view line : split(standardError, '\n'))
    if (line.starts_with("Time variable ")) {
      hasTable = isInTable = true;
      hasCpuTimes = line.find(" usr ") != std::string_view::npos;
    } else if (trim(line).starts_with("TOTAL ")) {
      isInTable = false;
    } else if (const auto phase = isInTable ? readRow(line, hasCpuTimes) : std::nullopt) {
      builder.add(*phase);
    }
  if (!hasTable)
    throw InputError("no time report on standard error; the command needs GCC's -ftime-report. "
                     "Clang's is \"llvm-time-passes\"");
  if (isInTable)
    throw InputError("the time report on standard error ends before its TOTAL row");
  return std::move(builder).finish();
}

} // namespace

Reader reader() {
  return {.name = "gcc-time-report",
          .source = Source::StandardError,
          .parse = parse,
          .tickSeconds = 0.01};
}

} // namespace irfarm::readers::gcc_time_report
