#include "harness/base/support/json_input.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/readers/google_benchmark_report.h"
#include "harness/store/exchange/dates.h"
#include "harness/store/exchange/imported.h"
#include "harness/store/exchange/units.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace irfarm::exchange {
namespace {

using model::Precision;
using model::Status;

model::Series totalTime(model::Metric metric) {
  return {"total", metric, "s", false, Precision::Averaged};
}

/// Without the host's name and clock rate, which change from one CI job to the next.
std::string machineOf(const JsonValue& context) {
  const std::optional<double> cpus = context["num_cpus"].number();
  if (!cpus)
    return "";
  std::vector<std::string> caches;
  for (const JsonValue& cache : context["caches"].items())
    caches.push_back(fmt::format("{}", cache["size"].number().value_or(0) / 1024));
  return checkedName(fmt::format(
      "a {}-CPU machine{}", *cpus,
      caches.empty() ? "" : fmt::format(" with caches of {} KiB", fmt::join(caches, "/"))));
}

void readContext(const JsonValue& context, Imported& result) {
  if (context.isNull())
    return;
  result.batches[0].origin.machine = machineOf(context);
  try {
    if (const std::optional<std::string> date = context["date"].text())
      result.batches[0].date = readDate(*date);
  } catch (const InputError&) {
    result.notes.emplace_back("context.date is unclear, and is left out; --date gives one");
  }
}

/// Keeps benchmarks of one name apart, as "NAME #2".
class Names {
public:
  /// `identity` is equal for the repetitions of one benchmark.
  std::string of(const std::string& name, const std::string& identity) {
    std::map<std::string, std::size_t>& known = numbers[name];
    const std::size_t number = known.try_emplace(identity, known.size() + 1).first->second;
    return checkedName(number == 1 ? name : fmt::format("{} #{}", name, number));
  }

private:
  std::map<std::string, std::map<std::string, std::size_t>> numbers;
};

/// Returns how many of its counters are not finite.
std::size_t readRepetition(const JsonValue& row, Execution& execution, SeriesTable& table) {
  const double perSecond = std::round(1 / readers::secondsPerUnit(row["time_unit"]));
  for (const auto& [key, metric] :
       {std::pair("cpu_time", metrics::cpu), std::pair("real_time", metrics::wall)})
    if (const std::optional<double> time = row[key].duration()) {
      model::Series series = totalTime(metric);
      series.isJudged = series.metric == metrics::wall || !readers::choseWall(row["name"].name());
      execution.values.push_back(table.valueOf(series, *time / perSecond));
    }
  if (execution.values.empty()) {
    execution.status = Status::Unreadable;
    execution.message = "it has no finite time";
    return 0;
  }
  std::size_t notFinite = 0;
  for (const std::string& key : row.keys()) {
    if (!readers::isUserCounter(key))
      continue;
    const JsonValue counter = row[key];
    notFinite += counter.isNull();
    if (counter.isNumber())
      execution.values.push_back(
          table.valueOf({checkedName(key), metrics::counter, readers::counterUnit(key),
                         readers::isRate(key), Precision::Averaged, readers::isRate(key)},
                        *counter.number()));
  }
  return notFinite;
}

Imported readGoogleBenchmark(const JsonValue& root) {
  Imported result{.format = "Google Benchmark JSON", .batches = {Batch()}};
  readContext(root["context"], result);
  std::vector<Execution>& executions = result.batches[0].executions;
  SeriesTable table;
  std::set<std::string> summarised;
  std::size_t notFinite = 0;
  Names names;
  result.label =
      fs::path(root["context"].isNull() ? "" : root["context"]["executable"].text().value_or(""))
          .filename();
  for (const JsonValue& row : root["benchmarks"].items()) {
    const std::string name = checkedName(row["name"].name());
    if (readers::isAggregate(row)) {
      // A fit of complexity belongs to a whole family, which has no rows of its own.
      if (!name.ends_with("_BigO") && !name.ends_with("_RMS"))
        summarised.insert(row["run_name"].text().value_or(
            row["run_type"].isNull() ? name.substr(0, name.rfind('_')) : name));
      continue;
    }
    Execution& execution = executions.emplace_back(Execution{
        {{names.of(name, fmt::format("{} {}", row["family_index"].number().value_or(0),
                                     row["per_family_instance_index"].number().value_or(0)))}}});
    if (row["error_occurred"].flag().value_or(false)) {
      execution.status = Status::Failed;
      execution.message = briefMessage(row["error_message"].text().value_or("failed"));
    } else if (row["skipped"].flag().value_or(false)) {
      execution.status = Status::NoInput;
      execution.message = briefMessage("skipped: " + row["skip_message"].text().value_or(""));
    } else {
      notFinite += readRepetition(row, execution, table);
    }
  }
  if (executions.empty())
    throw InputError(summarised.empty()
                         ? "it lists no benchmarks"
                         : "it has only aggregates, which are not samples; run the program without "
                           "--benchmark_report_aggregates_only");
  if (std::ranges::count(executions, Status::Unreadable, &Execution::status) ==
      std::ssize(executions))
    throw InputError("no benchmark has a real_time or a cpu_time");
  for (const Execution& execution : executions)
    summarised.erase(execution.name.workload);
  for (const JsonValue& row : root["benchmarks"].items())
    if (readers::isAggregate(row) && row["aggregate_name"].text() == "mean" &&
        summarised.contains(row["run_name"].text().value_or("")))
      readRepetition(
          row, executions.emplace_back(Execution{{{checkedName(row["run_name"].name())}}}), table);
  if (!summarised.empty())
    result.notes.push_back(fmt::format(
        "{} with only aggregates, whose mean is taken as one sample if it is there; one is {}",
        countOf(summarised.size(), "benchmark"), cited(*summarised.begin())));
  if (notFinite > 0)
    result.notes.push_back(countOf(notFinite, "NaN or infinite counter") + " left out");
  result.series = table.take();
  return result;
}

/// With the parameters of a scan, where `--command-name` has left them out.
std::string commandOf(const JsonValue& entry) {
  std::string name = entry[entry["name"].isNull() ? "command" : "name"].name();
  const JsonValue parameters = entry["parameters"];
  std::vector<std::string> lacking;
  for (const std::string& key :
       parameters.isNull() ? std::vector<std::string>() : parameters.keys()) {
    const JsonValue given = parameters[key].isObject() ? parameters[key]["value"] : parameters[key];
    const std::string value =
        given.isNumber() ? fmt::to_string(*given.number()) : given.text().value_or("");
    if (name.find(value) == std::string::npos)
      lacking.push_back(fmt::format("{}={}", key, value));
  }
  return lacking.empty() ? name : fmt::format("{} ({})", name, fmt::join(lacking, ", "));
}

void setExitCode(Execution& execution, std::optional<double> code) {
  if (code == 0)
    return;
  execution.status = Status::Failed;
  execution.message = code ? fmt::format("exited with status {}", *code) : "killed by a signal";
}

/// Version 1 has a list of wall times.
std::vector<Execution> readTimes(const JsonValue& entry, SeriesTable& table) {
  const std::vector<JsonValue> times = entry["times"].items();
  const std::vector<JsonValue> codes = entry["exit_codes"].items();
  if (times.empty())
    entry["times"].reject("each run's time, as a mean is not a sample");
  if (!codes.empty() && codes.size() != times.size())
    entry["exit_codes"].reject("one for each time");
  std::vector<Execution> executions;
  for (std::size_t index = 0; index < times.size(); ++index) {
    const std::optional<double> time = times[index].duration();
    if (!time)
      times[index].reject("a time");
    executions.push_back({.values = {table.valueOf(totalTime(metrics::wall), *time)}});
    setExitCode(executions.back(), codes.empty() ? 0 : codes[index].number());
  }
  return executions;
}

/// Version 2 has an object for each run, with a value and a unit for each metric.
std::vector<Execution> readMeasurements(const JsonValue& entry, SeriesTable& table) {
  static const std::map<std::string, std::string> metrics{{"time_wall_clock", "wall"},
                                                          {"time_cpu", "cpu"},
                                                          {"memory_peak_resident", "memory"},
                                                          {"instructions", "instructions"}};
  std::vector<Execution> executions;
  for (const JsonValue& run : entry["measurements"].items()) {
    Execution& execution = executions.emplace_back();
    for (const std::string& key : run.keys()) {
      const std::optional<double> value =
          run[key].isObject() ? run[key]["value"].duration() : std::nullopt;
      if (!value)
        continue;
      const auto known = metrics.find(key);
      Measure measure =
          measureOf("", known == metrics.end() ? key : known->second,
                    key == "instructions" ? "" : run[key]["unit"].text().value_or(""));
      // The rest, such as system time and cache misses, only explain those.
      measure.series.isJudged = known != metrics.end();
      execution.values.push_back(table.valueOf(measure.series, measure.convert(*value)));
    }
    if (execution.values.empty())
      run["time_wall_clock"].reject("a value with its unit");
    if (std::ranges::count(run.keys(), "exit_code") > 0)
      setExitCode(execution, run["exit_code"].number());
  }
  return executions;
}

Imported readHyperfine(const JsonValue& root) {
  Imported result{.format = "hyperfine JSON", .batches = {Batch()}};
  SeriesTable table;
  Names names;
  std::size_t count = 0;
  for (const JsonValue& entry : root["results"].items()) {
    const std::string name = names.of(commandOf(entry), std::to_string(++count));
    for (Execution& execution : entry["measurements"].isNull() ? readTimes(entry, table)
                                                               : readMeasurements(entry, table)) {
      execution.name.workload = name;
      result.batches[0].executions.push_back(std::move(execution));
    }
  }
  if (result.batches[0].executions.empty())
    throw InputError("it lists no results");
  result.series = table.take();
  return result;
}

} // namespace

Imported readJson(std::string_view text) {
  const JsonDocument document(text);
  const JsonValue root = document.root();
  if (!root.isArray() && !root["benchmarks"].isNull())
    return readGoogleBenchmark(root);
  if (!root.isArray() && !root["results"].isNull())
    return readHyperfine(root);
  throw InputError(R"(this JSON has neither Google Benchmark's "benchmarks" nor hyperfine's )"
                   R"("results"; of irfarm's own exports, the CSV imports again)");
}

} // namespace irfarm::exchange
