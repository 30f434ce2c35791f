#pragma once

#include "harness/base/stats/estimate.h"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace irfarm::stats {

/// In order of precedence: the overall verdict is the least that occurs.
enum class Verdict { Regressed, Failed, Missing, Inconclusive, Improved, Unchanged };

std::string_view verdictName(Verdict verdict);
inline bool isChange(Verdict verdict) {
  return verdict == Verdict::Regressed || verdict == Verdict::Improved;
}

/// The numbers of pairs at which sampling may stop: `least`, then growing by about half, to `most`.
std::vector<std::uint32_t> looks(std::uint32_t least, std::uint32_t most);

/// The level that keeps a whole comparison's false alarms under tuning::falseAlarmRate.
double strictLevel(std::size_t series, std::size_t looks);

/// Judges the logarithm of a ratio in which more is worse. A change must be sure at `level`.
Verdict judgeRatio(const Estimate& logRatio, double threshold, double level);

/// Judges two values that have no noise, where more is worse. Either may be zero or negative.
Verdict judgeExact(double base, double head, double threshold);

} // namespace irfarm::stats
