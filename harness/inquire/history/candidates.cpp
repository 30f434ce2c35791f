#include "harness/inquire/history/candidates.h"

#include <algorithm>
#include <set>

namespace irfarm::history {

using stats::Estimate;
using stats::Verdict;

Candidate candidateOf(const Scale& scale, Span span, double value, const Estimate& change) {
  return {scale.describe(span.first, span.second, value, change), change};
}

Candidate candidateOf(const Scale& scale, const Link& link) {
  if (link.fails)
    return {{.from = link.from, .to = link.to, .kind = Kind::Failure, .isRegression = true}};
  Candidate candidate =
      candidateOf(scale, {link.from, link.to}, link.level[0], scale.changeOf(link));
  if (candidate.logRatio && !link.exact)
    candidate.logRatio->error = link.error;
  return candidate;
}

Candidates::Candidates(const LinkedTrend& series, std::span<const Point> points, const Scale& scale)
    : series(series), points(points), scale(scale) {
  for (const Link& link : series.links)
    if (link.isDirect && std::max(link.from, link.to) < points.size())
      pairs[{link.from, link.to}].push_back(&link);
}

const Link* Candidates::deciderOf(Span span) const {
  if (const auto found = pairs.find(span); found != pairs.end())
    for (const Link* link : found->second)
      if (link->verdict != Verdict::Inconclusive)
        return link;
  return nullptr;
}

std::vector<Link> Candidates::soundLinks() const {
  std::set<std::uint32_t> measured;
  if (std::ranges::any_of(series.links, &Link::isConfirm))
    for (const Link& link : series.links)
      if (!link.isConfirm())
        measured.insert({link.from, link.to});
  std::vector<Link> links;
  for (const Link& link : series.links) {
    const Link* decider = deciderOf({link.from, link.to});
    const bool isOverruled =
        decider && stats::isChange(link.verdict) && link.verdict != decider->verdict;
    if (!link.fails && !isOverruled &&
        (!link.isConfirm() || (measured.contains(link.from) && measured.contains(link.to))))
      links.push_back(link);
  }
  return links;
}

bool Candidates::contains(const Change& outer, const Change& inner) const {
  return outer.isRegression == inner.isRegression &&
         (outer.kind == Kind::Failure) == (inner.kind == Kind::Failure) && outer.from < inner.to &&
         inner.to <= outer.to && (outer.from <= inner.from || points[inner.to].isMerged);
}

Candidate& Candidates::add(Candidate candidate) {
  const Span span(candidate.from, candidate.to);
  for (Candidate& each : all)
    if (Span(each.from, each.to) == span && contains(each, candidate))
      return each;
  if (const Link* decider = deciderOf(span)) {
    const bool agrees =
        decider->verdict == (candidate.isRegression ? Verdict::Regressed : Verdict::Improved) &&
        decider->fails == (candidate.kind == Kind::Failure);
    candidate.status = agrees ? Status::Confirmed : Status::Refuted;
    candidate.run = decider->run->id;
  }
  if (const auto found = pairs.find(span); found != pairs.end())
    candidate.isRemeasured = std::ranges::any_of(found->second, &Link::isConfirm);
  return all.emplace_back(std::move(candidate));
}

std::vector<Change> Candidates::narrowed() {
  std::ranges::sort(all, {}, [&](const Change& each) {
    return std::tuple(points[each.to].isMerged ? 0 : each.to - each.from, each.to, each.status);
  });
  std::vector<Candidate> kept;
  for (Candidate& wide : all) {
    bool isNarrowed = false;
    Estimate rest = wide.change;
    for (const Candidate& narrow : kept)
      if (narrow.status <= wide.status && wide.status != Status::Refuted &&
          contains(wide, narrow)) {
        rest = stats::difference(rest, narrow.change);
        isNarrowed = true;
      }
    if (isNarrowed) {
      if (rest.value * wide.change.value <= 0 || !scale.matters(wide.level[0], rest))
        continue;
      const Candidate part = candidateOf(scale, {wide.from, wide.to}, wide.level[0], rest);
      std::tie(wide.level, wide.logRatio, wide.change) = std::tie(part.level, part.logRatio, rest);
      wide.note = "what is left after the narrower changes in this range";
    }
    kept.push_back(std::move(wide));
  }
  return {kept.begin(), kept.end()};
}

} // namespace irfarm::history
