#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/lab/measure/instrument.h"

#include <fmt/format.h>
#include <ranges>

namespace irfarm::measure::cachegrind {
namespace {

constexpr std::string_view countsPrefix = "cachegrind.out.";

suite::Command options(const fs::path& folder) {
  return {"--tool=cachegrind",
          "--cache-sim=no",
          "--branch-sim=no",
          "--trace-children=yes",
          "--vgdb=no",
          fmt::format("--log-file={}/valgrind.%p", folder.string()),
          fmt::format("--cachegrind-out-file={}/{}%p", folder.string(), countsPrefix)};
}

double count(const fs::path& folder) {
  constexpr std::string_view label = "\nsummary: ";
  double total = 0;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!entry.path().filename().native().starts_with(countsPrefix))
      continue;
    const std::string text = readFile(entry.path());
    if (const std::size_t at = text.rfind(label); at != std::string::npos)
      total += std::strtod(text.c_str() + at + label.size(), nullptr);
  }
  return total;
}

std::string log(const fs::path& folder) {
  constexpr std::size_t mostBytes = 4096;
  constexpr std::size_t greetingLines = 6;
  std::string text;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!entry.path().filename().native().starts_with("valgrind."))
      continue;
    const std::string log = readFile(entry.path());
    // A process that valgrind saw through to its end has a summary, and nothing to say.
    if (log.find("I   refs:") != std::string::npos && log.find("terminating") == std::string::npos)
      continue;
    for (const std::string_view line : split(log, '\n') | std::views::drop(greetingLines))
      if (const std::string_view rest = trim(line); !rest.empty() && !rest.ends_with("=="))
        text.append(rest).push_back('\n');
  }
  return endOf(secrets::maskedLog(text), mostBytes);
}

} // namespace

Instrument instrument() {
  return {"cachegrind", "valgrind", metrics::instructions, 50, {.hidesDebugInfo = true}, options,
          count,        log};
}

} // namespace irfarm::measure::cachegrind
