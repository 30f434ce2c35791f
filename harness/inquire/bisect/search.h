#pragma once

// The bisection itself, apart from how commits are built and measured.

#include "harness/inquire/bisect/result.h"

namespace irfarm::bisect {

/// An *effect* is how much worse the followed series is, on a scale where changes add up.
class Prober {
public:
  struct Pair {
    std::optional<double> effect; ///< Absent if either side could not be measured.
    bool regressed = false;
    std::optional<judge::Row> row;
  };

  virtual ~Prober() = default;

  /// As Repository::between.
  virtual std::vector<git::Commit> between(const git::Commit& first, const git::Commit& last) = 0;
  virtual std::optional<git::Commit> parentOf(const git::Commit& commit) = 0;

  /// Each commit's effect against `base`, only as precisely as it takes to compare it with `cut`.
  /// With `isFresh`, no earlier sample may be used.
  virtual std::vector<std::optional<double>> probe(const git::Commit& base,
                                                   const std::vector<git::Commit>& commits,
                                                   double cut, bool isFresh) = 0;
  /// An ordinary comparison.
  virtual Pair compare(const git::Commit& base, const git::Commit& head) = 0;
  /// The same, with no earlier sample.
  virtual Pair compareAfresh(const git::Commit& base, const git::Commit& head) {
    return compare(base, head);
  }
};

struct SearchOptions {
  std::size_t width = 1; ///< How many commits to probe at once.
  bool firstParent = false;
  /// Where it is set, all else in the range is measured too, and any effect above this is followed.
  std::optional<double> smallest;
  /// Leaves out a change that no commit shows alone, unless new samples show it again.
  bool doubtsGradual = false;
};

/// Where the effect `total` of `bad` against `good` came in, oldest first.
std::vector<Blame> search(Prober& prober, const git::Commit& good, const git::Commit& bad,
                          double total, const SearchOptions& options);

} // namespace irfarm::bisect
