#pragma once

#include "harness/record/record.h"

#include <array>
#include <string_view>

namespace irfarm::exchange {

/// A metric of a whole process, which a sample holds in a column of its own.
struct Total {
  std::string_view metric;
  std::string_view unit;
  double record::Sample::* member;
};

/// Those that a workload can be judged on come first.
inline constexpr std::array<Total, 7> totals{
    {{"cpu", "s", &record::Sample::cpuSeconds},
     {"wall", "s", &record::Sample::wallSeconds},
     {"device", "s", &record::Sample::deviceSeconds},
     {"instructions", "instructions", &record::Sample::instructions},
     {"memory", "B", &record::Sample::peakRssBytes},
     {"blocked", "s", &record::Sample::blockedSeconds},
     {"cycles", "cycles", &record::Sample::cycles}}};

} // namespace irfarm::exchange
