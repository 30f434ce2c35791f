#pragma once

#include "harness/inquire/history/stretches.h"

namespace irfarm::history {

/// Two points, the older first.
using Span = std::pair<std::uint32_t, std::uint32_t>;

struct Candidate : Change {
  stats::Estimate change; ///< In the scale's coordinates.
};

Candidate candidateOf(const Scale& scale, Span span, double value, const stats::Estimate& change);
Candidate candidateOf(const Scale& scale, const Link& link);

/// The changes found in one series so far, and what its direct pairs say of them.
class Candidates {
public:
  Candidates(const LinkedTrend& series, std::span<const Point> points, const Scale& scale);

  bool isPaired(Span span) const { return pairs.contains(span); }
  /// The newest direct pair that was not inconclusive.
  const Link* deciderOf(Span span) const;
  /// Leaves out pairs that a later one overruled, and bisections' pairs between nights: those
  /// connect to no night, or split a night's change at one noisy commit.
  std::vector<Link> soundLinks() const;

  /// Whether all that can have caused `inner` can also have caused `outer`.
  bool contains(const Change& outer, const Change& inner) const;
  /// Adds a change with the status that direct pairs give it, unless it is there already.
  Candidate& add(Candidate candidate);
  /// Takes narrower changes out of wider ones, and drops those of which too little is left. An
  /// unconfirmed change is never taken out of a confirmed one, since that could end an alarm
  /// without evidence.
  std::vector<Change> narrowed();

  std::vector<Candidate> all;

private:
  const LinkedTrend& series;
  std::span<const Point> points;
  const Scale& scale;
  std::map<Span, std::vector<const Link*>> pairs; ///< The direct ones, newest first.
};

} // namespace irfarm::history
