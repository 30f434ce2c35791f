#pragma once

#include "harness/base/stats/chain.h"
#include "harness/inquire/history/links.h"

namespace irfarm::history {

/// How a series' values are added up: as logarithms, unless they are exact or may reach zero.
class Scale {
public:
  explicit Scale(const LinkedTrend& series);

  double coordinateOf(double value) const;
  double valueAt(double coordinate) const;
  /// In coordinates, with the errors that the run itself could not see.
  stats::Estimate changeOf(const Link& link) const;
  /// The least change from `value` that matters, in coordinates.
  double smallestAt(double value) const;
  /// Whether `change`, starting from `value`, is large enough and sure enough to report.
  bool matters(double value, const stats::Estimate& change) const;
  /// Whether both ends are times too short for their timer.
  bool isTooShort(const Change& change) const;
  /// The standard deviation of a coordinate near `value` between runs that were not paired.
  double driftAt(double value) const;
  /// An unconfirmed step by `change` from `value`.
  Change describe(std::uint32_t from, std::uint32_t to, double value,
                  const stats::Estimate& change) const;

  bool exact = true;

private:
  const model::Series& measure;
  double threshold;
  bool isLogarithmic = true;
};

/// Points that did the same work, and that pairs connect.
struct Stretch {
  struct ChainedLevel : Level {
    std::size_t node = 0;                 ///< In the chain.
    double measured = 0;                  ///< By the newest run that has it.
    std::optional<std::uint64_t> machine; ///< Of that run.
  };

  std::uint64_t work = 0;
  stats::Chain chain;
  std::vector<ChainedLevel> stops; ///< Oldest first, and never empty.
};

/// Ordered by their last points. A point that is merged, or past the end of `points` because it is
/// off the line, joins others but is no stop.
std::vector<Stretch> stretchesOf(std::span<const Link> links, const Scale& scale,
                                 std::span<const Point> points);

} // namespace irfarm::history
