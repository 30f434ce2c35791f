#include "harness/phases/json_input.h"

#include "harness/exchange/dates.h"
#include "harness/exchange/imported.h"
#include "harness/phases/google_benchmark.h"
#include "harness/phases/phases.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace irfarm::exchange {
namespace {

using phases::JsonValue;
using record::Precision;
using record::Status;

record::Series totalTime(const char* metric) {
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

/// Returns how many of its counters are not finite.
std::size_t readRepetition(const JsonValue& row, Execution& execution, SeriesTable& table) {
  const double perSecond = std::round(1 / phases::secondsPerUnit(row["time_unit"]));
  for (const auto& [key, metric] : {std::pair("cpu_time", "cpu"), std::pair("real_time", "wall")})
    if (const std::optional<double> time = row[key].duration()) {
      record::Series series = totalTime(metric);
      series.isJudged = series.metric == "wall" || !phases::choseWall(row["name"].name());
      execution.values.push_back(table.valueOf(series, *time / perSecond));
    }
  if (execution.values.empty()) {
    execution.status = Status::Unreadable;
    execution.message = "it has no finite time";
    return 0;
  }
  std::size_t notFinite = 0;
  for (const std::string& key : row.keys()) {
    if (!phases::isUserCounter(key))
      continue;
    const JsonValue counter = row[key];
    notFinite += counter.isNull();
    if (counter.isNumber())
      execution.values.push_back(
          table.valueOf({checkedName(key), "counter", phases::counterUnit(key), phases::isRate(key),
                         Precision::Averaged, phases::isRate(key)},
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
  for (const JsonValue& row : root["benchmarks"].items()) {
    const std::string name = checkedName(row["name"].name());
    if (phases::isAggregate(row)) {
      // A fit of complexity belongs to a whole family, which has no rows of its own.
      if (!name.ends_with("_BigO") && !name.ends_with("_RMS"))
        summarised.insert(row["run_name"].text().value_or(
            row["run_type"].isNull() ? name.substr(0, name.rfind('_')) : name));
      continue;
    }
    Execution& execution = executions.emplace_back(Execution{{name}});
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
  if (!summarised.empty())
    result.notes.push_back(
        fmt::format("{} with only aggregates, which are not samples, left out; one is {}",
                    countOf(summarised.size(), "benchmark"), cited(*summarised.begin())));
  if (notFinite > 0)
    result.notes.push_back(countOf(notFinite, "NaN or infinite counter") + " left out");
  result.series = table.take();
  return result;
}

Imported readHyperfine(const JsonValue& root) {
  Imported result{.format = "hyperfine JSON", .batches = {Batch()}};
  SeriesTable table;
  for (const JsonValue& entry : root["results"].items()) {
    const std::string name = checkedName(entry["command"].name());
    const std::vector<JsonValue> times = entry["times"].items();
    const std::vector<JsonValue> codes = entry["exit_codes"].items();
    if (times.empty())
      entry["times"].reject("each run's time, as a mean is not a sample");
    if (!codes.empty() && codes.size() != times.size())
      entry["exit_codes"].reject("one for each time");
    for (std::size_t index = 0; index < times.size(); ++index) {
      const std::optional<double> time = times[index].duration();
      if (!time)
        times[index].reject("a time");
      Execution execution{.name = {name}, .values = {table.valueOf(totalTime("wall"), *time)}};
      if (const std::optional<double> code = codes.empty() ? 0 : codes[index].number(); code != 0) {
        execution.status = Status::Failed;
        execution.message =
            code ? fmt::format("exited with status {}", *code) : "killed by a signal";
      }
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
  try {
    const phases::JsonDocument document(text);
    const JsonValue root = document.root();
    if (!root.isArray() && !root["benchmarks"].isNull())
      return readGoogleBenchmark(root);
    if (!root.isArray() && !root["results"].isNull())
      return readHyperfine(root);
  } catch (const phases::ReadError& error) {
    throw InputError(error.what());
  }
  throw InputError(R"(this JSON has neither Google Benchmark's "benchmarks" nor hyperfine's )"
                   R"("results"; of irfarm's own exports, the CSV imports again)");
}

} // namespace irfarm::exchange
