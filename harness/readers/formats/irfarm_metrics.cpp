#include "harness/base/support/json_input.h"
#include "harness/readers/report_builder.h"

namespace irfarm::readers::irfarm_metrics {
namespace {

Phase readPhase(const JsonValue& entry) {
  Phase phase{entry["name"].name(), entry["cpu_s"].duration(), entry["wall_s"].duration()};
  phase.deviceSeconds = entry["device_s"].duration();
  if (!phase.cpuSeconds && !phase.wallSeconds && !phase.deviceSeconds)
    entry["cpu_s"].reject("seconds here or in wall_s");
  return phase;
}

Counter readCounter(const JsonValue& entry) {
  const std::optional<double> value = entry["value"].number();
  if (!value)
    entry["value"].reject("a finite number");
  const std::string better = entry["better"].text().value_or("lower");
  if (better != "lower" && better != "higher")
    entry["better"].reject(R"("lower" or "higher")");
  return {.name = entry["name"].name(),
          .value = *value,
          .unit = entry["unit"].text().value_or(""),
          .higherIsBetter = better == "higher",
          .exact = entry["exact"].flag().value_or(false)};
}

Report parse(std::string_view json) {
  const JsonDocument document(json);
  const JsonValue root = document.root();
  if (root["phases"].isNull() && root["counters"].isNull())
    throw InputError(R"(expected an object with "phases" or "counters")");
  ReportBuilder builder;
  for (const JsonValue& entry : root["phases"].items())
    builder.add(readPhase(entry));
  for (const JsonValue& entry : root["counters"].items())
    builder.add(readCounter(entry));
  return std::move(builder).finish();
}

} // namespace

Reader reader() { return {.name = "irfarm", .source = Source::MetricsFile, .parse = parse}; }

} // namespace irfarm::readers::irfarm_metrics
