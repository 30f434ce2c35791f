#include "harness/base/support/text.h"
#include "harness/readers/google_benchmark_report.h"
#include "harness/readers/report_builder.h"

#include <algorithm>
#include <map>

namespace irfarm::readers::google_benchmark_json {
namespace {

class Mean {
public:
  void add(std::optional<double> value, double scale = 1) {
    if (value) {
      sum += *value * scale;
      ++count;
    }
  }
  std::optional<double> get() const {
    return count > 0 ? std::optional(sum / count) : std::nullopt;
  }

private:
  double sum = 0;
  double count = 0;
};

/// The repetitions of one benchmark.
struct Benchmark {
  std::string name;
  Mean cpuSeconds;
  Mean wallSeconds;
  std::map<std::string, Mean> counters;
};

/// Skips what the program printed before the library's report.
std::string_view findReport(std::string_view text) {
  for (std::size_t at = 0; (at = text.find('{', at)) != std::string_view::npos; ++at) {
    const std::size_t key = std::min(text.find_first_not_of(" \t\r\n", at + 1), text.size());
    if (text.substr(key).starts_with(R"("context")") ||
        text.substr(key).starts_with(R"("benchmarks")"))
      return text.substr(at);
  }
  if (!trim(text).starts_with('{'))
    throw InputError("no Google Benchmark JSON; the command needs --benchmark_format=json, or "
                     "--benchmark_out={metrics}");
  return text;
}

void addRepetition(Benchmark& benchmark, const JsonValue& row) {
  const std::optional<double> cpu = row["cpu_time"].duration();
  const std::optional<double> wall = row["real_time"].duration();
  if (!cpu && !wall)
    row["real_time"].reject("a time");
  const double scale = secondsPerUnit(row["time_unit"]);
  benchmark.cpuSeconds.add(cpu, scale);
  benchmark.wallSeconds.add(wall, scale);
  for (const std::string& key : row.keys())
    if (isUserCounter(key) && row[key].isNumber())
      benchmark.counters[key].add(row[key].number());
}

void addMeans(ReportBuilder& builder, const Benchmark& benchmark) {
  builder.add(Phase{.name = benchmark.name,
                    .cpuSeconds = benchmark.cpuSeconds.get(),
                    .wallSeconds = benchmark.wallSeconds.get(),
                    .perIteration = true,
                    .choseWall = choseWall(benchmark.name)});
  // Most are rates or sums over the iterations, which only follow the time, and the JSON does not
  // say which.
  for (const auto& [key, mean] : benchmark.counters)
    builder.add(Counter{.name = benchmark.name + "." + key,
                        .value = *mean.get(),
                        .unit = counterUnit(key),
                        .higherIsBetter = isRate(key),
                        .hasDirection = false});
}

Report parse(std::string_view json) {
  const JsonDocument document(findReport(json), JsonDocument::Trailing::Ignore);
  const std::vector<JsonValue> rows = document.root()["benchmarks"].items();
  if (rows.empty())
    throw InputError(R"(the report lists no "benchmarks"; does --benchmark_filter match any?)");
  if (std::ranges::all_of(rows, isAggregate))
    throw InputError("the report has only aggregates, which are not samples; remove "
                     "--benchmark_report_aggregates_only and --benchmark_display_aggregates_only");

  ReportBuilder builder;
  std::vector<Benchmark> benchmarks;
  std::map<std::string, std::size_t> index;
  for (const JsonValue& row : rows) {
    if (isAggregate(row))
      continue;
    const std::string name = row["name"].name();
    if (row["error_occurred"].flag().value_or(false)) {
      builder.add(Omission{name, row["error_message"].text().value_or("failed"), true});
    } else if (row["skipped"].flag().value_or(false)) {
      builder.add(Omission{name, row["skip_message"].text().value_or("skipped")});
    } else {
      const auto [entry, isNew] = index.try_emplace(name, benchmarks.size());
      if (isNew)
        benchmarks.push_back({name});
      addRepetition(benchmarks[entry->second], row);
    }
  }
  // A benchmark can itself ask to report only its aggregates.
  for (const JsonValue& row : rows)
    if (isAggregate(row) && row["aggregate_name"].text() == "mean" &&
        index.try_emplace(row["run_name"].name(), benchmarks.size()).second)
      addRepetition(benchmarks.emplace_back(Benchmark{row["run_name"].name()}), row);
  for (const Benchmark& benchmark : benchmarks)
    addMeans(builder, benchmark);
  return std::move(builder).finish();
}

} // namespace

Reader reader() {
  return {.name = "google-benchmark",
          .source = Source::MetricsFileOrOutput,
          .parse = parse,
          .timesBenchmarks = true};
}

} // namespace irfarm::readers::google_benchmark_json
