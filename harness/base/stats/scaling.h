#pragma once

#include "harness/base/stats/rule.h"

#include <array>
#include <optional>

namespace irfarm::stats {

/// One size of a ladder, for one shard.
struct LadderSize {
  double size = 0;
  double base = 0;   ///< BASE's cost, start-up included.
  Estimate logRatio; ///< Of HEAD's cost over BASE's.
};

/// Three large sizes, ascending, which make the two top steps.
struct Ladder {
  std::array<LadderSize, 3> sizes;
  double baseStartup = 0;
  Estimate startupLogRatio = known(0);
};

struct Scaling {
  /// Over both steps. Absent where the start-up leaves nothing of a size's cost.
  std::optional<double> baseExponent;
  std::optional<double> headExponent;
  std::optional<Estimate> rise; ///< HEAD's exponent minus BASE's.
  bool superlinear = false;
  bool tooSmall = false;     ///< Start-up hides the growth of a subject.
  bool looksChanged = false; ///< Both steps moved, surely or not.
  Verdict verdict = Verdict::Inconclusive;
};

/// The places of the three that make a ladder, among three or more ascending sizes: the largest,
/// and those below it that are far enough apart for noise not to pass for growth.
std::array<std::size_t, 3> chooseRungs(std::span<const double> sizes);

Scaling judgeScaling(const Ladder& ladder);

} // namespace irfarm::stats
