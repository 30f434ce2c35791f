#pragma once

// Sorts what runs' summaries say by series. A *link* is one run's word on one series.

#include "harness/base/stats/rule.h"
#include "harness/inquire/history/history.h"
#include "harness/inquire/history/summary.h"

#include <map>

namespace irfarm::history {

/// What one run says of one series at two points. With one point twice, it is only a level.
struct Link {
  const model::Header* run = nullptr;
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint64_t work = 0;               ///< Equal when the inputs, commands and settings are.
  std::optional<std::uint64_t> machine; ///< The type that took all the run's samples, if one did.
  std::array<double, 2> level{};
  double logRatio = model::absent;
  double error =
      model::absent; ///< Of `logRatio`; without one, of the change over the larger level.
  stats::Verdict verdict = stats::Verdict::Inconclusive;
  bool exact = false;
  bool isDirect = false; ///< The two ran as a pair, and not each against a third.
  bool fails = false;    ///< It works at `from` and not at `to`, so there are no levels.

  bool isPair() const { return from != to; }
  bool isConfirm() const { return run->purpose == model::Purpose::Confirm; }
};

struct LinkedTrend : TrendKey {
  double threshold = 0;    ///< In the newest run.
  std::vector<Link> links; ///< Newest run first.
  std::set<std::string> formerNames;
};

/// A stored pair, and the points of its two subjects.
struct PlacedPair : StoredPair {
  std::array<std::uint32_t, 2> points{};
  std::string variant;
};

struct Links {
  std::vector<LinkedTrend> series;
  std::map<std::uint64_t, std::string> machines; ///< Each type's description.
  std::string suitePath;                         ///< In the newest run.
};

/// `pairs` are newest first, and the result points into their entries.
Links readLinks(const store::Store& store, std::span<const PlacedPair> pairs,
                const std::vector<std::string>& only);

} // namespace irfarm::history
