#include "harness/base/support/quantities.h"
#include "harness/define/suite/sections.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::suite {
namespace {

double toThreshold(const Node& value) { return parsePercent(toText(value)); }

std::uint64_t toMemoryLimit(const Node& value) {
  const std::uint64_t bytes = parseBytes(toText(value));
  if (bytes == 0)
    throw InputError("must be more than 0 bytes");
  return bytes;
}

} // namespace

Names metricChoices() {
  Names names;
  for (const Metric metric : model::totalMetrics)
    if (metric->isChoice)
      names.emplace_back(metric->name);
  return names;
}

const Names& measureKeys() {
  static const Names keys{"metric",       "threshold", "min_samples",      "max_samples", "timeout",
                          "memory_limit", "pairing",   "memory_threshold", "judge_memory"};
  return keys;
}

MeasureSettings readMeasure(const Table& table, MeasureSettings settings) {
  Measure& measure = settings.measure;
  if (const std::optional<std::size_t> index = table.choice("metric", metricChoices()))
    measure.metric = Metric(metricChoices()[*index]);
  table.choose("pairing", {"auto", "duet", "interleaved"}, measure.pairing);
  measure.threshold = table.read("threshold", toThreshold).value_or(measure.threshold);
  if (const std::optional<double> own = table.read("memory_threshold", toThreshold))
    measure.memoryThreshold = own;
  measure.judgesMemory = table.read("judge_memory", toBoolean).value_or(measure.judgesMemory);
  measure.timeoutSeconds = table.timeout("timeout").value_or(measure.timeoutSeconds);
  measure.memoryLimitBytes =
      table.read("memory_limit", toMemoryLimit).value_or(measure.memoryLimitBytes);

  if (const std::optional<std::uint32_t> least = table.count("min_samples", 1))
    settings.chosenMinSamples = least;
  if (const std::optional<std::uint32_t> most = table.count("max_samples", 1))
    measure.maxSamples = most;
  measure.isMinSamplesChosen = settings.chosenMinSamples.has_value();
  const std::uint32_t usual = Measure().minSamples;
  measure.minSamples =
      settings.chosenMinSamples.value_or(std::min(usual, measure.maxSamples.value_or(usual)));
  return settings;
}

void checkSampleRange(const Table& table, const Measure& measure) {
  if (measure.maxSamples && measure.minSamples > *measure.maxSamples &&
      (table.has("min_samples") || table.has("max_samples")))
    table.complain(table.has("min_samples") ? "min_samples" : "max_samples",
                   fmt::format("min_samples ({}) is above max_samples ({})", measure.minSamples,
                               *measure.maxSamples));
}

} // namespace irfarm::suite
