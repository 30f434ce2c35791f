#include "harness/measure/readings.h"

#include "harness/judge/evidence.h"
#include "harness/phases/phases.h"
#include "harness/support/secrets.h"
#include "harness/support/text.h"

#include <cmath>
#include <fmt/format.h>
#include <fnmatch.h>
#include <ranges>

namespace irfarm::measure {

using record::Precision;
using record::Status;

namespace {

/// A report is held in memory, several times over while it is parsed.
constexpr std::size_t maxReportBytes = 256 << 20;
constexpr std::string_view countsPrefix = "cachegrind.out.";

std::string readReport(const fs::path& path, std::string_view expected) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error)
    throw phases::ReadError(fmt::format("it wrote no {}", expected));
  if (size > maxReportBytes)
    throw phases::ReadError(
        fmt::format("it has {} bytes, over the limit of {}", size, maxReportBytes));
  return readFile(path);
}

/// Clang names its trace after the output, whatever suffix the command gave that.
fs::path traceOf(const plan::Job& job) {
  if (!fs::exists(job.metrics()))
    for (const auto& entry : fs::directory_iterator(job.folder))
      if (entry.path().extension() == ".json")
        return entry.path();
  return job.metrics();
}

phases::Report reportOf(suite::PhaseFormat format, const plan::Job& job,
                        const Workbench::Lane& lane) {
  switch (format) {
  case suite::PhaseFormat::None:
    break;
  case suite::PhaseFormat::Irfarm:
    return phases::readIrfarm(readReport(job.metrics(), "{metrics} file"));
  case suite::PhaseFormat::MlirTiming:
    return phases::readMlirTiming(lane.launcher.errorText(maxReportBytes));
  case suite::PhaseFormat::TimeTrace:
    return phases::readTimeTrace(
        readReport(traceOf(job), "{metrics} file, nor a .json file beside {output}"));
  case suite::PhaseFormat::GoogleBenchmark:
    return phases::readGoogleBenchmark(readReport(job.metrics(), "{metrics} file"));
  }
  return {};
}

/// The process's own totals go by these names.
std::string distinctName(const std::string& name) {
  return judge::isTotalPhase(name) || name == record::outputSize ? name + " (reported)" : name;
}

/// With the direction that the suite states, if it does.
record::Series directed(record::Series series, const suite::Workload& workload) {
  for (const auto& [pattern, direction] : workload.counters)
    // A benchmark's counter also goes by its own name, without the benchmark's.
    if (series.phase == pattern || ::fnmatch(pattern.c_str(), series.phase.c_str(), 0) == 0 ||
        (workload.phases == suite::PhaseFormat::GoogleBenchmark &&
         series.phase.ends_with('.' + pattern))) {
      series.isJudged = direction != suite::Direction::Neither;
      series.higherIsBetter = direction == suite::Direction::Higher;
      break;
    }
  return series;
}

} // namespace

bool reportsOnOutput(const suite::Workload& workload) {
  return workload.phases == suite::PhaseFormat::GoogleBenchmark &&
         !suite::mentions(workload.command, "metrics");
}

std::optional<Setback> readPhases(const suite::Workload& workload, const plan::Job& job,
                                  const Workbench::Lane& lane, record::Sample& sample) {
  phases::Report report;
  try {
    report = reportOf(workload.phases, job, lane);
  } catch (const phases::ReadError& error) {
    return Setback{
        Status::Unreadable,
        {fmt::format("gave no readable phase report: {}", error.what()), errorTail(lane)}};
  }
  const auto add = [&](const record::Series& series, std::optional<double> value) {
    if (value)
      sample.readings.push_back({record::intern(series), *value});
  };
  for (const phases::Phase& phase : report.phases) {
    const Precision precision = phase.perIteration ? Precision::Averaged : Precision::Timer;
    add({distinctName(phase.name), "cpu", "s", false, precision, !phase.choseWall},
        phase.cpuSeconds);
    add({distinctName(phase.name), "wall", "s", false, precision}, phase.wallSeconds);
    // A GPU's events resolve half a microsecond, so even a short phase can be judged.
    add({distinctName(phase.name), "device", "s", false, Precision::Averaged}, phase.deviceSeconds);
    if (phase.deviceSeconds)
      sample.deviceSeconds = std::fmax(sample.deviceSeconds, 0) + *phase.deviceSeconds;
  }
  for (const phases::Counter& counter : report.counters)
    add(directed({distinctName(counter.name), "counter", counter.unit, counter.higherIsBetter,
                  counter.exact ? Precision::Exact : Precision::Averaged, counter.hasDirection},
                 workload),
        counter.value);
  for (const auto& [name, message, isError] : report.omissions) {
    add({distinctName(name), isError ? record::errorMetric : record::skippedMetric, "", false,
         Precision::Exact, false},
        1);
    if (!message.empty())
      sample.failure.message += fmt::format("{}{}: {}", sample.failure.message.empty() ? "" : "\n",
                                            name, secrets::maskedLog(message));
  }
  return std::nullopt;
}

std::optional<double> outputBytes(const plan::Job& job) {
  std::optional<double> bytes;
  std::error_code ignored;
  const auto add = [&](const fs::directory_entry& entry) {
    const std::uintmax_t size = entry.is_regular_file(ignored) ? entry.file_size(ignored) : 0;
    bytes = bytes.value_or(0) + static_cast<double>(size);
  };
  const auto addAll = [&](const fs::directory_entry& entry) {
    add(entry);
    if (entry.is_directory(ignored))
      for (const auto& below : fs::recursive_directory_iterator(entry, ignored))
        add(below);
  };
  // Beside {output} itself, such files are traces and lists of dependencies.
  if (const fs::directory_entry own(job.output(), ignored); own.exists(ignored))
    addAll(own);
  else
    for (const auto& entry : fs::directory_iterator(job.folder))
      if (entry.path().native().starts_with(job.output().native()) &&
          entry.path().extension() != ".d")
        addAll(entry);
  return bytes;
}

record::Reading outputReading(const suite::Workload& workload, double bytes) {
  return {record::intern(directed(
              {record::outputSize, "counter", "B", false, Precision::Exact, false}, workload)),
          bytes};
}

std::string valgrindLog(const fs::path& folder) {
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

void wrapInCachegrind(plan::Invocation& invocation, const fs::path& folder) {
  invocation.argv.insert(
      invocation.argv.begin(),
      {findProgram("valgrind").value_or("valgrind"), "--tool=cachegrind", "--cache-sim=no",
       "--branch-sim=no", "--trace-children=yes", "--vgdb=no",
       fmt::format("--log-file={}/valgrind.%p", folder.string()),
       fmt::format("--cachegrind-out-file={}/{}%p", folder.string(), countsPrefix)});
}

std::optional<Setback> readCachegrind(const fs::path& folder, record::Sample& sample) {
  sample.deviceSeconds = record::absent;
  std::erase_if(sample.readings, [](const record::Reading& reading) {
    return reading.series->precision != Precision::Exact;
  });
  constexpr std::string_view label = "\nsummary: ";
  double total = 0;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!entry.path().filename().native().starts_with(countsPrefix))
      continue;
    const std::string text = readFile(entry.path());
    if (const std::size_t at = text.rfind(label); at != std::string::npos)
      total += std::strtod(text.c_str() + at + label.size(), nullptr);
  }
  if (total == 0)
    return Setback{Status::Unreadable, {"ran, but cachegrind counted nothing"}};
  sample.instructions = total;
  return std::nullopt;
}

} // namespace irfarm::measure
