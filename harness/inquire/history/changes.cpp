#include "harness/inquire/history/changes.h"

#include "harness/base/stats/change_points.h"
#include "harness/inquire/history/candidates.h"

#include <algorithm>
#include <numbers>

namespace irfarm::history {

using stats::Estimate;

namespace {

/// With fewer steps, their spread says little about the series' noise.
constexpr std::size_t fewestForNoise = 12;

/// A step with this share of a wider pair's change is where that change happened.
constexpr double mostOfAChange = 0.5;

class Analyser {
public:
  Analyser(const LinkedTrend& series, std::span<const Point> points)
      : series(series), points(points), scale(series), found(series, points, scale) {}

  Analysis analyse() {
    stretches = stretchesOf(found.soundLinks(), scale, points);
    for (std::size_t index = 0; index < stretches.size(); ++index) {
      addSteps(stretches[index]);
      if (index > 0)
        addStepAcrossGap(stretches[index - 1], stretches[index]);
    }
    addDirectChanges();
    for (const Stretch& stretch : stretches)
      addCreep(stretch);
    return {std::move(stretches), found.narrowed()};
  }

private:
  double rise(const Stretch::ChainedLevel& from, const Stretch::ChainedLevel& to) const {
    return scale.coordinateOf(to.value) - scale.coordinateOf(from.value);
  }

  /// The change between two stops, if it matters when its error is at least `noise`.
  std::optional<Candidate> changeIn(const Stretch& stretch, const Stretch::ChainedLevel& from,
                                    const Stretch::ChainedLevel& to, double noise) const {
    Estimate change = stats::known(rise(from, to), noise);
    if (!scale.matters(from.value, change))
      return std::nullopt;
    if (!scale.exact)
      change.error = std::max(noise, stretch.chain.between(from.node, to.node).error);
    if (!scale.matters(from.value, change))
      return std::nullopt;
    return candidateOf(scale, {from.point, to.point}, from.value, change);
  }

  void addSteps(const Stretch& stretch) {
    const auto& stops = stretch.stops;
    std::vector<double> rises;
    for (std::size_t index = 1; index < stops.size(); ++index)
      rises.push_back(rise(stops[index - 1], stops[index]));
    const double noise =
        scale.exact || rises.size() < fewestForNoise ? 0 : stats::robustSpread(std::move(rises));
    for (std::size_t index = 1; index < stops.size(); ++index) {
      const Link* decider = found.deciderOf({stops[index - 1].point, stops[index].point});
      if (decider && stats::isChange(decider->verdict))
        continue; // It is reported as that pair measured it.
      if (const auto step = changeIn(stretch, stops[index - 1], stops[index], noise))
        found.add(*step);
    }
  }

  void addStepAcrossGap(const Stretch& older, const Stretch& newer) {
    const Stretch::ChainedLevel& from = older.stops.back();
    const Stretch::ChainedLevel& to = newer.stops.front();
    if (from.point >= to.point || older.work != newer.work || from.machine != to.machine ||
        !from.machine)
      return;
    const Estimate change =
        stats::known(scale.coordinateOf(to.measured) - scale.coordinateOf(from.measured),
                     std::numbers::sqrt2 * scale.driftAt(from.measured));
    if (scale.matters(from.measured, change))
      found.add(candidateOf(scale, {from.point, to.point}, from.measured, change)).note =
          "no pairs connect the two, so their levels were compared unpaired";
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
      Candidate candidate = candidateOf(scale, *link);
      if (link->run->purpose == model::Purpose::Night || link->isConfirm()) {
        found.add(candidate);
        continue;
      }
      if (std::ranges::any_of(found.all, [&](const Change& each) {
            return each.status == Status::Confirmed && each.from < link->to &&
                   link->from < each.to && each.isRegression == candidate.isRegression &&
                   (each.kind == Kind::Failure) == link->fails;
          }))
        continue;
      if (!link->fails && found.deciderOf({link->from, link->to}) == link) {
        locate(candidate, link->work);
        if (settlesSteps(candidate, *link))
          continue;
      }
      found.add(candidate);
    }
  }

  /// Adds the one narrower step that makes up most of `wide`. Without one, `wide` is creep.
  void locate(Candidate& wide, std::uint64_t work) {
    std::optional<Candidate> best;
    double largest = mostOfAChange;
    std::size_t steps = 0;
    for (const Stretch& stretch : stretches)
      for (std::size_t index = 1; stretch.work == work && index < stretch.stops.size(); ++index) {
        const Stretch::ChainedLevel& from = stretch.stops[index - 1];
        const Stretch::ChainedLevel& to = stretch.stops[index];
        if (from.point < wide.from || to.point > wide.to)
          continue;
        ++steps;
        const double share = rise(from, to) / wide.change.value;
        if (share <= largest || found.deciderOf({from.point, to.point}))
          continue;
        largest = share;
        const double error = scale.exact ? 0 : stretch.chain.between(from.node, to.node).error;
        best = candidateOf(scale, {from.point, to.point}, from.value,
                           stats::known(rise(from, to), error));
      }
    if (steps > 1 && best)
      found.add(*best);
    else if (steps > 1)
      wide.kind = Kind::Creep;
  }

  /// Confirms the steps whose own pairs were inconclusive, if together they account for `wide`.
  bool settlesSteps(const Candidate& wide, const Link& link) {
    std::vector<Candidate*> steps;
    Estimate rest = wide.change;
    for (Candidate& each : found.all)
      if (each.status == Status::Unconfirmed && found.contains(wide, each) &&
          found.isPaired({each.from, each.to})) {
        steps.push_back(&each);
        rest = stats::difference(rest, each.change);
      }
    if (steps.empty() || scale.matters(wide.level[0], rest))
      return false;
    for (Candidate* step : steps) {
      step->status = Status::Confirmed;
      step->run = link.run->id;
      step->note = "its own pair was inconclusive, and a wider one settles it";
    }
    return true;
  }

  /// Looks from end to end of each run of stops that no change touches.
  void addCreep(const Stretch& stretch) {
    const auto& stops = stretch.stops;
    for (std::size_t first = 0, last = 0; last < stops.size(); ++last) {
      const auto follows = [&](const Change& each) {
        return each.status != Status::Refuted && each.from < stops[last + 1].point &&
               stops[last].point < each.to;
      };
      if (last + 1 < stops.size() && std::ranges::none_of(found.all, follows))
        continue;
      if (last > first + 1)
        if (auto creep = changeIn(stretch, stops[first], stops[last], 0)) {
          creep->kind = Kind::Creep;
          found.add(*creep);
        }
      first = last + 1;
    }
  }

  const LinkedTrend& series;
  std::span<const Point> points;
  Scale scale;
  std::vector<Stretch> stretches;
  Candidates found;
};

} // namespace

Analysis analyse(const LinkedTrend& series, std::span<const Point> points) {
  return Analyser(series, points).analyse();
}

} // namespace irfarm::history
