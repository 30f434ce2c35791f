#include "harness/history/changes.h"

#include "harness/stats/change_points.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace irfarm::history {

using stats::Estimate;
using stats::Verdict;

namespace {

/// With fewer steps, their spread says little about the series' noise.
constexpr std::size_t fewestForNoise = 12;

/// A step with this share of a wider pair's change is where that change happened.
constexpr double mostOfAChange = 0.7;

using Span = std::pair<std::uint32_t, std::uint32_t>;

struct Candidate : Change {
  Estimate change; ///< In the scale's coordinates.
};

class Analyser {
public:
  Analyser(const LinkedSeries& series, std::span<const Point> points)
      : series(series), points(points), scale(series) {}

  Analysis analyse() {
    for (const Link& link : series.links)
      if (link.isDirect && std::max(link.from, link.to) < points.size())
        pairs[{link.from, link.to}].push_back(&link);
    stretches = stretchesOf(chainedLinks(), scale, points);
    for (std::size_t index = 0; index < stretches.size(); ++index) {
      addSteps(stretches[index]);
      if (index > 0)
        addStepAcrossGap(stretches[index - 1], stretches[index]);
    }
    addDirectChanges();
    for (const Stretch& stretch : stretches)
      addCreep(stretch);
    dropExplained();
    return {std::move(stretches), {found.begin(), found.end()}};
  }

private:
  /// The newest direct pair that was not inconclusive.
  const Link* deciderOf(Span span) const {
    if (const auto all = pairs.find(span); all != pairs.end())
      for (const Link* link : all->second)
        if (link->verdict != Verdict::Inconclusive)
          return link;
    return nullptr;
  }

  /// Leaves out pairs that a later one overruled, and bisections' pairs between nights: those
  /// would hang loose, or cut a night's step in two at one noisy commit.
  std::vector<Link> chainedLinks() const {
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

  /// Whether all that can have caused `inner` can also have caused `outer`.
  bool contains(const Change& outer, const Change& inner) const {
    return outer.isRegression == inner.isRegression &&
           (outer.kind == Kind::Failure) == (inner.kind == Kind::Failure) &&
           outer.from < inner.to && inner.to <= outer.to &&
           (outer.from <= inner.from || points[inner.to].isMerged);
  }

  /// Adds a change with the status that direct pairs give it, unless it is there already.
  Candidate* add(Candidate candidate) {
    const Span span(candidate.from, candidate.to);
    if (std::ranges::any_of(found, [&](const Change& each) {
          return Span(each.from, each.to) == span && contains(each, candidate);
        }))
      return nullptr;
    if (const Link* decider = deciderOf(span)) {
      const bool agrees =
          decider->verdict == (candidate.isRegression ? Verdict::Regressed : Verdict::Improved) &&
          decider->fails == (candidate.kind == Kind::Failure);
      candidate.status = agrees ? Status::Confirmed : Status::Refuted;
      candidate.run = decider->run->id;
    }
    if (const auto all = pairs.find(span); all != pairs.end())
      candidate.isRemeasured = std::ranges::any_of(all->second, &Link::isConfirm);
    return &found.emplace_back(std::move(candidate));
  }

  Candidate candidateOf(Span span, double value, const Estimate& change) const {
    return {scale.describe(span.first, span.second, value, change), change};
  }

  Candidate candidateOf(const Link& link) const {
    if (link.fails)
      return {{.from = link.from, .to = link.to, .kind = Kind::Failure, .isRegression = true}};
    Candidate candidate = candidateOf({link.from, link.to}, link.level[0], scale.changeOf(link));
    if (candidate.logRatio && !link.exact)
      candidate.logRatio->error = link.error;
    return candidate;
  }

  double rise(const Stretch::Stop& from, const Stretch::Stop& to) const {
    return scale.coordinateOf(to.value) - scale.coordinateOf(from.value);
  }

  /// The change between two stops, if it matters when its error is at least `noise`.
  std::optional<Candidate> changeIn(const Stretch& stretch, const Stretch::Stop& from,
                                    const Stretch::Stop& to, double noise) const {
    Estimate change = stats::known(rise(from, to), noise);
    if (!scale.matters(from.value, change))
      return std::nullopt;
    if (!scale.exact)
      change.error = std::max(noise, stretch.chain.between(from.node, to.node).error);
    if (!scale.matters(from.value, change))
      return std::nullopt;
    return candidateOf({from.point, to.point}, from.value, change);
  }

  void addSteps(const Stretch& stretch) {
    const auto& stops = stretch.stops;
    std::vector<double> rises;
    for (std::size_t index = 1; index < stops.size(); ++index)
      rises.push_back(rise(stops[index - 1], stops[index]));
    const double noise =
        scale.exact || rises.size() < fewestForNoise ? 0 : stats::robustSpread(std::move(rises));
    for (std::size_t index = 1; index < stops.size(); ++index) {
      const Link* decider = deciderOf({stops[index - 1].point, stops[index].point});
      if (decider && stats::isChange(decider->verdict))
        continue; // It is reported as that pair measured it.
      if (const auto step = changeIn(stretch, stops[index - 1], stops[index], noise))
        add(*step);
    }
  }

  void addStepAcrossGap(const Stretch& older, const Stretch& newer) {
    const Stretch::Stop& from = older.stops.back();
    const Stretch::Stop& to = newer.stops.front();
    if (from.point >= to.point || older.work != newer.work || from.machine != to.machine ||
        !from.machine)
      return;
    const Estimate change =
        stats::known(scale.coordinateOf(to.measured) - scale.coordinateOf(from.measured),
                     std::numbers::sqrt2 * scale.driftAt(from.measured));
    if (scale.matters(from.measured, change))
      if (Candidate* step = add(candidateOf({from.point, to.point}, from.measured, change)))
        step->note = "no pairs connect the two, so their levels were compared unpaired";
  }

  /// The narrowest first, so that an anchor does not repeat what a night has found.
  void addDirectChanges() {
    std::vector<const Link*> changed;
    for (const Link& link : series.links)
      if ((link.isDirect || link.fails) && stats::isChange(link.verdict) &&
          std::max(link.from, link.to) < points.size())
        changed.push_back(&link);
    std::ranges::sort(changed, {}, [&](const Link* link) {
      return std::tuple(points[link->to].isMerged ? 0 : link->to - link->from, link->to, link);
    });
    for (const Link* link : changed) {
      Candidate candidate = candidateOf(*link);
      if (link->run->purpose == record::Purpose::Night || link->isConfirm()) {
        add(candidate);
        continue;
      }
      if (std::ranges::any_of(found, [&](const Change& each) {
            return each.status == Status::Confirmed && each.from < link->to &&
                   link->from < each.to && each.isRegression == candidate.isRegression &&
                   (each.kind == Kind::Failure) == link->fails;
          }))
        continue;
      if (!link->fails && !locate(candidate, link->work))
        candidate.kind = Kind::Creep;
      add(candidate);
    }
  }

  /// Adds the one step that makes up most of `wide`. False if it is spread over several.
  bool locate(const Candidate& wide, std::uint64_t work) {
    for (const Stretch& stretch : stretches)
      for (std::size_t index = 1; stretch.work == work && index < stretch.stops.size(); ++index) {
        const Stretch::Stop& from = stretch.stops[index - 1];
        const Stretch::Stop& to = stretch.stops[index];
        if (from.point < wide.from || to.point > wide.to)
          continue;
        if (from.point == wide.from && to.point == wide.to)
          return true;
        if (rise(from, to) / wide.change.value < mostOfAChange ||
            std::abs(rise(from, to)) <= scale.smallestAt(from.value))
          continue;
        const double error = scale.exact ? 0 : stretch.chain.between(from.node, to.node).error;
        add(candidateOf({from.point, to.point}, from.value, stats::known(rise(from, to), error)));
        return true;
      }
    return false;
  }

  /// Looks from end to end of each run of stops that no change touches.
  void addCreep(const Stretch& stretch) {
    const auto& stops = stretch.stops;
    for (std::size_t first = 0, last = 0; last < stops.size(); ++last) {
      const auto follows = [&](const Change& each) {
        return each.status != Status::Refuted && each.from < stops[last + 1].point &&
               stops[last].point < each.to;
      };
      if (last + 1 < stops.size() && std::ranges::none_of(found, follows))
        continue;
      if (last > first + 1)
        if (auto creep = changeIn(stretch, stops[first], stops[last], 0)) {
          creep->kind = Kind::Creep;
          add(*creep);
        }
      first = last + 1;
    }
  }

  /// Takes narrower changes out of wider ones, and drops those of which too little is left. Only a
  /// confirmed change explains a confirmed one, so that no alarm ends on a guess.
  void dropExplained() {
    std::ranges::sort(found, {}, [&](const Change& each) {
      return std::tuple(points[each.to].isMerged ? 0 : each.to - each.from, each.to, each.status);
    });
    std::vector<Candidate> kept;
    for (Candidate& wide : found) {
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
        const Candidate part = candidateOf({wide.from, wide.to}, wide.level[0], rest);
        std::tie(wide.level, wide.logRatio, wide.change) =
            std::tie(part.level, part.logRatio, rest);
        wide.note = "what is left after the narrower changes in this range";
      }
      kept.push_back(std::move(wide));
    }
    found = std::move(kept);
  }

  const LinkedSeries& series;
  std::span<const Point> points;
  Scale scale;
  std::map<Span, std::vector<const Link*>> pairs; ///< The direct ones, newest first.
  std::vector<Stretch> stretches;
  std::vector<Candidate> found;
};

} // namespace

Analysis analyse(const LinkedSeries& series, std::span<const Point> points) {
  return Analyser(series, points).analyse();
}

} // namespace irfarm::history
