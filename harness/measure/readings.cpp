#include "harness/measure/readings.h"

#include "harness/phases/phases.h"

#include <cmath>
#include <fmt/format.h>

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
  return name == "total" || name == "run-total" ? name + " (reported)" : name;
}

} // namespace

bool reportsOnOutput(const suite::Workload& workload) {
  return workload.phases == suite::PhaseFormat::GoogleBenchmark &&
         !suite::mentions(workload.command, "metrics");
}

std::optional<Setback> readPhases(suite::PhaseFormat format, const plan::Job& job,
                                  const Workbench::Lane& lane, record::Sample& sample) {
  phases::Report report;
  try {
    report = reportOf(format, job, lane);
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
    add({distinctName(phase.name), "cpu", "s", false, precision}, phase.cpuSeconds);
    add({distinctName(phase.name), "wall", "s", false, precision}, phase.wallSeconds);
    // A GPU's events resolve half a microsecond, so even a short phase can be judged.
    add({distinctName(phase.name), "device", "s", false, Precision::Averaged}, phase.deviceSeconds);
    if (phase.deviceSeconds)
      sample.deviceSeconds = std::fmax(sample.deviceSeconds, 0) + *phase.deviceSeconds;
  }
  for (const phases::Counter& counter : report.counters)
    add({distinctName(counter.name), "counter", counter.unit, counter.higherIsBetter,
         counter.exact ? Precision::Exact : Precision::Averaged},
        counter.value);
  if (report.errors.empty())
    return std::nullopt;
  return Setback{
      Status::Failed,
      {fmt::format("reported an error in {}", fmt::join(report.errors, "; ")), errorTail(lane)}};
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
