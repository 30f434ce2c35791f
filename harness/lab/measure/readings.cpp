#include "harness/lab/measure/readings.h"

#include "harness/base/support/secrets.h"
#include "harness/judge/evidence.h"
#include "harness/readers/readers.h"

#include <cmath>
#include <fmt/format.h>
#include <fnmatch.h>

namespace irfarm::measure {

using model::Precision;
using model::Status;

namespace {

/// A report is held in memory, several times over while it is parsed.
constexpr std::size_t maxReportBytes = 256 << 20;

std::string readReport(const fs::path& path, std::string_view expected) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error)
    throw InputError(fmt::format("it wrote no {}", expected));
  if (size > maxReportBytes)
    throw InputError(fmt::format("it has {} bytes, over the limit of {}", size, maxReportBytes));
  return readFile(path);
}

/// Clang names its trace after the output, whatever suffix the command gave that.
fs::path traceOf(const plan::SampleSetup& setup) {
  if (!fs::exists(setup.metrics()))
    for (const auto& entry : fs::directory_iterator(setup.folder))
      if (entry.path().extension() == ".json")
        return entry.path();
  return setup.metrics();
}

std::string textOf(readers::Source source, const plan::SampleSetup& setup,
                   const Workspace::Runner& runner) {
  if (source == readers::Source::StandardError)
    return runner.launcher.errorText(maxReportBytes);
  if (source == readers::Source::MetricsFileOrBesideOutput)
    return readReport(traceOf(setup), "{metrics} file, nor a .json file beside {output}");
  return readReport(setup.metrics(), "{metrics} file");
}

/// The process's own totals go by these names.
std::string distinctName(const std::string& name) {
  return model::isTotalPhase(name) || name == model::outputSize ? name + " (reported)" : name;
}

/// With the direction that the suite states, if it does.
model::Series directed(model::Series series, const suite::Procedure& workload) {
  for (const auto& [pattern, direction] : workload.counters)
    // A benchmark's counter also goes by its own name, without the benchmark's.
    if (series.phase == pattern || ::fnmatch(pattern.c_str(), series.phase.c_str(), 0) == 0 ||
        (workload.reader() && workload.reader()->timesBenchmarks &&
         series.phase.ends_with('.' + pattern))) {
      series.isJudged = direction != suite::Direction::Neither;
      series.higherIsBetter = direction == suite::Direction::Higher;
      break;
    }
  return series;
}

} // namespace

bool reportsOnOutput(const suite::Procedure& workload, const suite::Command& command) {
  return workload.reader() && workload.reader()->source == readers::Source::MetricsFileOrOutput &&
         !suite::mentions(command, "metrics");
}

std::optional<StepFailure> readPhases(const suite::Procedure& workload,
                                      const plan::SampleSetup& setup,
                                      const Workspace::Runner& runner, model::Sample& sample) {
  const readers::Reader* reader = workload.reader();
  if (!reader)
    return std::nullopt;
  readers::Report report;
  try {
    report = reader->parse(textOf(reader->source, setup, runner));
  } catch (const InputError& error) {
    return StepFailure{
        Status::Unreadable,
        {fmt::format("gave no readable phase report: {}", error.what()), errorTail(runner)}};
  }
  const auto add = [&](const model::Series& series, std::optional<double> value) {
    if (value)
      sample.readings.push_back({model::intern(series), *value});
  };
  for (const readers::Phase& phase : report.phases) {
    const Precision precision = phase.perIteration ? Precision::Averaged : Precision::Timer;
    add({distinctName(phase.name), metrics::cpu, "s", false, precision, !phase.choseWall,
         reader->tickSeconds},
        phase.cpuSeconds);
    add({distinctName(phase.name), metrics::wall, "s", false, precision, true, reader->tickSeconds},
        phase.wallSeconds);
    // A GPU's events resolve half a microsecond, so even a short phase can be judged.
    add({distinctName(phase.name), metrics::device, "s", false, Precision::Averaged},
        phase.deviceSeconds);
    if (phase.deviceSeconds)
      sample.totals[metrics::device] =
          std::fmax(sample.totals[metrics::device], 0) + *phase.deviceSeconds;
  }
  for (const readers::Counter& counter : report.counters)
    add(directed({distinctName(counter.name), metrics::counter, counter.unit,
                  counter.higherIsBetter, counter.exact ? Precision::Exact : Precision::Averaged,
                  counter.hasDirection},
                 workload),
        counter.value);
  for (const auto& [name, message, isError] : report.omissions) {
    add({distinctName(name), isError ? metrics::error : metrics::skipped, "", false,
         Precision::Exact, false},
        1);
    if (!message.empty())
      sample.failure.message += fmt::format("{}{}: {}", sample.failure.message.empty() ? "" : "\n",
                                            name, secrets::maskedLog(message));
  }
  return std::nullopt;
}

std::optional<double> outputBytes(const plan::SampleSetup& setup) {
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
  if (const fs::directory_entry own(setup.output(), ignored); own.exists(ignored))
    addAll(own);
  else
    for (const auto& entry : fs::directory_iterator(setup.folder))
      if (entry.path().native().starts_with(setup.output().native()) &&
          entry.path().extension() != ".d")
        addAll(entry);
  return bytes;
}

model::Reading outputReading(const suite::Procedure& workload, double bytes) {
  return {
      model::intern(directed(
          {model::outputSize, metrics::counter, "B", false, Precision::Exact, false}, workload)),
      bytes};
}

} // namespace irfarm::measure
