#pragma once

// A year of samples does not fit in memory, and takes long to judge. So whatever spans many runs
// reads their *summaries*, which are made once and kept beside the runs.

#include "harness/judge/comparison.h"
#include "harness/store/store.h"

#include <span>

namespace irfarm::history {

/// The verdicts on one pair of subjects in one run, without their samples.
struct Summary {
  /// One case, or a sum of cases.
  struct Part {
    model::CaseKey key;
    std::uint64_t work = 0; ///< Equal when the inputs, commands and settings are.
  };
  /// One series of a part that was judged, or that HEAD broke.
  struct Value {
    std::uint32_t part = 0;
    std::uint32_t series = 0;
    std::array<double, 2> level{};
    stats::Estimate change; ///< A log ratio if `isRatio`, and else a share of the larger level.
    double threshold = 0;
    double smallestBytes = 0;
    std::uint32_t samples = 0;
    std::uint32_t cores = 0;
    stats::Verdict verdict = stats::Verdict::Inconclusive;
    bool isRatio = false;
    bool exact = false;
    bool fails = false;
    bool isCovered = false;
  };

  std::vector<Part> parts;
  std::vector<model::Series> series;
  std::vector<Value> values;
  std::optional<std::uint64_t> machine; ///< The type that took all the samples, if one did.
  bool isDirect = false;                ///< The two ran as a pair, and not each against a third.
};

/// Two subjects of a run to compare, or one twice for its level.
struct StoredPair {
  const store::Entry* entry = nullptr;
  std::array<std::uint32_t, 2> subjects{};

  auto operator<=>(const StoredPair&) const = default;
};

/// Gives `visit` the summary of each pair in turn, with its index. A damaged run has an empty one.
void readSummaries(const store::Store& store, std::span<const StoredPair> pairs,
                   const std::function<void(std::size_t, const Summary&)>& visit);

} // namespace irfarm::history
