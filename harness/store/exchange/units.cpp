#include "harness/store/exchange/units.h"

#include "harness/base/support/error.h"
#include "harness/base/support/quantities.h"
#include "harness/base/support/text.h"
#include "harness/readers/google_benchmark_report.h"
#include "harness/store/exchange/imported.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::exchange {
namespace {

/// By its name or an alias. Any other word names a counter.
model::Metric metricNamed(const std::string& word) {
  for (const model::Metric metric : model::totalMetrics)
    if (word == metric->name ||
        (!word.empty() && std::ranges::count(split(metric->aliases, ' '), word) > 0))
      return metric;
  return metrics::counter;
}

bool setTime(Measure& measure, const std::string& unit) {
  if (isAnyOf(unit, {"ns", "nsec", "nanosecond", "nanoseconds"}))
    measure.over = 1e9;
  else if (isAnyOf(unit, {"us", "\u00b5s", "\u03bcs", "usec", "microsecond", "microseconds"}))
    measure.over = 1e6;
  else if (const double seconds = secondsIn(unit); seconds >= 1)
    measure.times = seconds;
  else if (seconds > 0)
    measure.over = 1e3;
  else
    return false;
  measure.series.unit = "s";
  return true;
}

bool setBytes(Measure& measure, const std::string& unit) {
  const double bytes = bytesIn(unit);
  if (bytes == 0)
    return false;
  measure.times = bytes;
  measure.series.unit = "B";
  return true;
}

/// Where no metric says what to expect, "m" could be minutes, mebibytes or millions.
bool setAny(Measure& measure, const std::string& unit) {
  return (unit.size() != 1 || unit == "s" || unit == "b") &&
         (setTime(measure, unit) || setBytes(measure, unit));
}

void setCounterUnit(Measure& measure, std::string_view unit) {
  const std::string word = folded(unit);
  if (setAny(measure, word))
    return;
  measure.series.unit = unit;
  measure.series.higherIsBetter =
      readers::isRate(word) || readers::isRate(measure.series.phase) ||
      isAnyOf(folded(measure.series.phase),
              {"ipc", "fps", "qps", "iops", "mips", "gbps", "mbps", "score", "speedup"});
  const std::size_t slash = word.find('/');
  if (slash == std::string::npos)
    return;
  const std::string amount = word.substr(0, slash);
  const std::string per = word.substr(slash + 1);
  if (Measure above; setAny(above, amount)) {
    const bool isSecond = secondsIn(per) == 1;
    measure.series.unit = (above.series.unit == "B" ? "bytes/" : "s/") + (isSecond ? "s" : per);
    measure.times = above.times;
    measure.over = above.over;
  }
}

} // namespace

Measure measureOf(std::string_view phase, std::string_view metric, std::string_view unit) {
  const std::string word = folded(metric);
  const std::string unitWord = folded(unit);
  const bool isTotal = phase.empty() || folded(phase) == "total";
  Measure measure{{.phase = isTotal ? "total" : std::string(phase),
                   .metric = metricNamed(word),
                   .precision = model::Precision::Averaged}};
  model::Series& series = measure.series;
  if (Measure guess; word.empty()) {
    if (unit.empty() || setAny(guess, unitWord))
      series.metric = guess.series.unit == "B" ? metrics::memory : metrics::wall;
    else if (metricNamed(unitWord)->hardwareEvent)
      series.metric = metricNamed(unitWord);
  }
  const auto refuse = [&](std::string_view units) {
    throw InputError(fmt::format("{} needs a unit such as {}, and has {}", cited(metric), units,
                                 unit.empty() ? "none" : cited(unit)));
  };
  if (series.metric == metrics::counter) {
    if (word.empty() || word == "counter")
      series.phase = isTotal ? "value" : phase;
    else
      series.phase = isTotal ? std::string(metric) : fmt::format("{}.{}", phase, metric);
    setCounterUnit(measure, unit);
  } else if (series.metric == metrics::memory) {
    if (!setBytes(measure, unitWord))
      refuse("B, KiB or MB");
  } else if (series.metric->hardwareEvent) {
    if (!isAnyOf(unitWord, {"", series.metric->unit, "count"}))
      refuse("count");
    series.unit = series.metric->unit;
  } else if (!setTime(measure, unit.empty() ? "s" : unitWord)) {
    refuse("ns, us, ms or s");
  }
  return measure;
}

} // namespace irfarm::exchange
