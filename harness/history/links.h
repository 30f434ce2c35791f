#pragma once

// Boils runs down to what a history needs of them, since a year of samples does not fit in memory.

#include "harness/history/history.h"
#include "harness/stats/rule.h"

#include <map>

namespace irfarm::history {

/// What one run says of one series at two points. With one point twice, it is only a level.
struct Link {
  const record::Header* run = nullptr;
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint64_t work = 0;               ///< Equal when the inputs, commands and settings are.
  std::optional<std::uint64_t> machine; ///< The type that took all the run's samples, if one did.
  std::array<double, 2> level{};
  double logRatio = record::absent;
  double error =
      record::absent; ///< Of `logRatio`; without one, of the change over the larger level.
  stats::Verdict verdict = stats::Verdict::Inconclusive;
  bool exact = false;
  bool isDirect = false; ///< The two ran as a pair, and not each against a third.
  bool fails = false;    ///< It works at `from` and not at `to`, so there are no levels.

  bool isPair() const { return from != to; }
  bool isConfirm() const { return run->purpose == record::Purpose::Confirm; }
};

struct LinkedSeries : SeriesKey {
  double threshold = 0;    ///< In the newest run.
  std::vector<Link> links; ///< Newest run first.
  std::set<std::string> formerNames;
};

/// Two subjects of a run to compare, or one twice for its level, and their points.
struct Request {
  std::array<std::uint32_t, 2> subjects{};
  std::array<std::uint32_t, 2> points{};
  std::string variant;
};

struct RunRequests {
  const store::Entry* entry = nullptr;
  std::vector<Request> requests;
};

struct Links {
  std::vector<LinkedSeries> series;
  std::map<std::uint64_t, std::string> machines; ///< Each type's description.
  std::string suitePath;                         ///< In the newest run.
};

/// Judges several runs at once. `runs` are newest first, and the result points into their entries.
Links readLinks(const store::Store& store, std::span<const RunRequests> runs,
                const std::string& only);

} // namespace irfarm::history
