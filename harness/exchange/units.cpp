#include "harness/exchange/units.h"

#include "harness/exchange/imported.h"
#include "harness/phases/google_benchmark.h"
#include "harness/suite/quantities.h"
#include "harness/support/error.h"

#include <fmt/format.h>

namespace irfarm::exchange {
namespace {

/// irfarm's name for it, or nothing for a counter.
std::string metricNamed(const std::string& word) {
  if (isAnyOf(word, {"cpu", "cputime"}))
    return "cpu";
  if (isAnyOf(word, {"wall", "walltime", "wallclock", "real", "realtime", "elapsed", "time"}))
    return "wall";
  if (isAnyOf(word, {"memory", "peakmemory", "rss", "peakrss", "maxrss"}))
    return "memory";
  return isAnyOf(word, {"instructions", "device", "blocked"}) ? word : "";
}

bool setTime(Measure& measure, const std::string& unit) {
  if (isAnyOf(unit, {"ns", "nsec", "nanosecond", "nanoseconds"}))
    measure.over = 1e9;
  else if (isAnyOf(unit, {"us", "\u00b5s", "\u03bcs", "usec", "microsecond", "microseconds"}))
    measure.over = 1e6;
  else if (const double seconds = suite::secondsIn(unit); seconds >= 1)
    measure.times = seconds;
  else if (seconds > 0)
    measure.over = 1e3;
  else
    return false;
  measure.series.unit = "s";
  return true;
}

bool setBytes(Measure& measure, const std::string& unit) {
  const double bytes = suite::bytesIn(unit);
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
      phases::isRate(word) || phases::isRate(measure.series.phase) ||
      isAnyOf(folded(measure.series.phase),
              {"ipc", "fps", "qps", "iops", "mips", "gbps", "mbps", "score", "speedup"});
  const std::size_t slash = word.find('/');
  if (slash == std::string::npos)
    return;
  const std::string amount = word.substr(0, slash);
  const std::string per = word.substr(slash + 1);
  if (Measure above; setAny(above, amount)) {
    const bool isSecond = suite::secondsIn(per) == 1;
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
                   .precision = record::Precision::Averaged}};
  record::Series& series = measure.series;
  if (Measure guess; word.empty()) {
    if (unit.empty() || setAny(guess, unitWord))
      series.metric = guess.series.unit == "B" ? "memory" : "wall";
    else if (unitWord == "instructions")
      series.metric = unitWord;
  }
  const auto refuse = [&](std::string_view units) {
    throw InputError(fmt::format("{} needs a unit such as {}, and has {}", cited(metric), units,
                                 unit.empty() ? "none" : cited(unit)));
  };
  if (series.metric.empty()) {
    series.metric = "counter";
    if (word.empty() || word == "counter")
      series.phase = isTotal ? "value" : phase;
    else
      series.phase = isTotal ? std::string(metric) : fmt::format("{}.{}", phase, metric);
    setCounterUnit(measure, unit);
  } else if (series.metric == "memory") {
    if (!setBytes(measure, unitWord))
      refuse("B, KiB or MB");
  } else if (series.metric == "instructions") {
    if (!isAnyOf(unitWord, {"", "instructions", "count"}))
      refuse("count");
    series.unit = "instructions";
  } else if (!setTime(measure, unit.empty() ? "s" : unitWord)) {
    refuse("ns, us, ms or s");
  }
  return measure;
}

} // namespace irfarm::exchange
