#pragma once

// A *metric* is a kind of cost, such as CPU time. All that irfarm knows of each is in one table.

#include "harness/base/stats/tuning.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <linux/perf_event.h>
#include <optional>
#include <string_view>

namespace irfarm::model {

/// The value of whatever was not measured.
inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

/// What a value is worth when both sides ran at once on one core.
enum class InDuet {
  Valid,
  Checked, ///< The shared cache can bias it, so solo pairs check it.
  Invalid, ///< It includes the other side.
};

struct MetricTraits {
  std::string_view name;
  std::string_view unit; ///< Empty where each series has its own.
  /// Its column among a run's samples, if irfarm measures it for the whole process.
  const char* column = nullptr;
  std::optional<std::uint64_t> hardwareEvent; ///< The launcher counts it through perf_event_open.
  bool isChoice = false;                      ///< A workload can be judged on it.
  InDuet inDuet = InDuet::Valid;
  bool isPeak = false;       ///< Shards combine by their maximum, and not their sum.
  bool isRepeatable = false; ///< It does not depend on how fast the machine is that day.
  double drift = stats::tuning::timeDrift; ///< Of its logarithm, between runs that were not paired.
  double smallestChange = 0;               ///< In its unit, whatever the threshold.
  std::string_view aliases;                ///< Its other names in an imported file.
};

/// A row is all that a hardware counter needs to be measured, stored, judged, imported and
/// exported. Those with a column come first.
inline constexpr auto metricTable = std::to_array<MetricTraits>({
    {.name = "cpu",
     .unit = "s",
     .column = "cpu",
     .isChoice = true,
     .inDuet = InDuet::Checked,
     .aliases = "cputime"},
    {.name = "wall",
     .unit = "s",
     .column = "wall",
     .isChoice = true,
     .inDuet = InDuet::Invalid,
     .aliases = "walltime wallclock real realtime elapsed time"},
    {.name = "blocked", .unit = "s", .column = "blocked"},
    {.name = "device", .unit = "s", .column = "device", .isChoice = true},
    {.name = "instructions",
     .unit = "instructions",
     .column = "instructions",
     .hardwareEvent = PERF_COUNT_HW_INSTRUCTIONS,
     .isChoice = true,
     .isRepeatable = true,
     .drift = stats::tuning::countDrift},
    {.name = "cycles",
     .unit = "cycles",
     .column = "cycles",
     .hardwareEvent = PERF_COUNT_HW_CPU_CYCLES,
     .isChoice = true,
     .inDuet = InDuet::Checked},
    {.name = "memory",
     .unit = "B",
     .column = "peak_rss",
     .isPeak = true,
     .drift = stats::tuning::countDrift,
     .smallestChange = stats::tuning::smallestMemoryChangeBytes,
     .aliases = "peakmemory rss peakrss maxrss"},
    {.name = "counter"},
    // A benchmark that gave no time has a reading of 1 with one of these instead.
    {.name = "skipped"},
    {.name = "error"},
});

/// A row of that table.
class Metric {
public:
  constexpr Metric() = default;
  constexpr explicit Metric(std::size_t row) : row(row) {}
  constexpr explicit Metric(std::string_view name) {
    while (metricTable.at(row).name != name)
      ++row;
  }

  constexpr explicit operator std::size_t() const { return row; }
  constexpr const MetricTraits* operator->() const { return &metricTable[row]; }
  auto operator<=>(const Metric&) const = default;

private:
  std::uint8_t row = 0;
};

constexpr auto namesOf(Metric) {
  std::array<std::string_view, metricTable.size()> names;
  std::ranges::transform(metricTable, names.begin(), &MetricTraits::name);
  return names;
}

/// Those that have a column.
inline constexpr auto totalMetrics = [] {
  std::array<Metric, std::ranges::count_if(metricTable, &MetricTraits::column)> all;
  for (std::size_t row = 0; row < all.size(); ++row)
    all[row] = Metric(row);
  return all;
}();

/// What one execution cost as a whole, in each of those.
class Totals {
public:
  constexpr Totals() { values.fill(absent); }
  constexpr Totals(std::initializer_list<std::pair<Metric, double>> known) : Totals() {
    for (const auto& [metric, value] : known)
      (*this)[metric] = value;
  }

  constexpr double& operator[](Metric metric) {
    return values.at(static_cast<std::size_t>(metric));
  }
  constexpr const double& operator[](Metric metric) const {
    return values.at(static_cast<std::size_t>(metric));
  }

private:
  std::array<double, totalMetrics.size()> values{};
};

} // namespace irfarm::model

/// Those that some code treats in a way of their own.
namespace irfarm::metrics {
inline constexpr model::Metric cpu("cpu");
inline constexpr model::Metric wall("wall");
inline constexpr model::Metric blocked("blocked");
inline constexpr model::Metric device("device");
inline constexpr model::Metric instructions("instructions");
inline constexpr model::Metric memory("memory");
inline constexpr model::Metric counter("counter");
inline constexpr model::Metric skipped("skipped");
inline constexpr model::Metric error("error");
} // namespace irfarm::metrics
