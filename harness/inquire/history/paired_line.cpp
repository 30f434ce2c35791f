#include "harness/base/support/text.h"
#include "harness/inquire/history/ancestry.h"
#include "harness/inquire/history/changes.h"
#include "harness/inquire/history/lines.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <ranges>
#include <set>

namespace irfarm::history {

using model::Subject;
using store::Entry;

namespace {

/// Commits off the line are numbered after its points.
using Numbers = std::map<std::string, std::uint32_t>;

/// Fills in the line's points.
Numbers placeCommits(Line& line, std::span<const Entry> runs, const Ancestry& ancestry) {
  std::map<std::string, Point> commits;
  for (const Entry& entry : runs)
    for (const Subject& subject : entry.run.subjects) {
      if (subject.depth == 0)
        continue;
      Point& point =
          commits.try_emplace(subject.commit, Point{subject, ancestry.positionOf(subject.commit)})
              .first->second;
      if (subject.isBuilt())
        point.buildError.clear();
      if (point.position == 0 && entry.run.header.purpose == model::Purpose::Confirm) {
        point.position = ancestry.arrivalOf(subject.commit, subject.depth);
        point.isMerged = true;
      }
    }
  for (auto& [commit, point] : commits) {
    point.name = git::shortHash(commit);
    if (point.position > 0)
      line.points.push_back(point);
  }
  std::ranges::sort(line.points, {}, [](const Point& point) {
    return std::make_tuple(point.position, !point.isMerged, point.depth, std::cref(point.commit));
  });
  Numbers numbers;
  for (const Point& point : line.points)
    numbers.emplace(point.commit, numbers.size());
  for (const auto& [commit, point] : commits)
    numbers.emplace(commit, numbers.size());
  if (const std::size_t others = numbers.size() - line.points.size())
    line.notes.push_back(fmt::format("Left out: {} off this line: past its tip, on another "
                                     "branch or rebased away. --branch follows another line.",
                                     countOf(others, "measured commit")));
  if (ancestry.isPastClone())
    line.notes.emplace_back(
        "The clone is shallow, so older commits are in the order of their stored "
        "depths. `git fetch --unshallow` completes it.");
  return numbers;
}

/// Each variant's commits against its first, older before newer.
void addPairs(std::vector<PlacedPair>& wanted, const Entry& entry, const Numbers& numbers) {
  const std::vector<Subject>& subjects = entry.run.subjects;
  std::map<std::string, std::vector<std::uint32_t>> byVariant;
  for (std::uint32_t index = 0; index < subjects.size(); ++index)
    if (subjects[index].depth > 0 && subjects[index].isBuilt())
      byVariant[subjects[index].variant].push_back(index);
  const auto pointOf = [&](std::uint32_t index) { return numbers.at(subjects[index].commit); };

  for (const auto& [variant, members] : byVariant)
    for (const std::uint32_t member : members) {
      std::array pair{members.front(), member};
      std::ranges::sort(pair, {}, pointOf);
      if (members.size() == 1 || pointOf(pair[0]) != pointOf(pair[1]))
        wanted.push_back({{&entry, pair}, {pointOf(pair[0]), pointOf(pair[1])}, variant});
    }
}

/// Gathers, over all series, where levels cannot be compared.
class GapFinder {
public:
  explicit GapFinder(std::size_t points) : isMeasured(points), isReached(points) {}

  void add(const std::string& workload, std::span<const Stretch> stretches) {
    for (std::size_t index = 0; index < stretches.size(); ++index) {
      const auto& stops = stretches[index].stops;
      for (const Level& stop : stops)
        isMeasured[stop.point] = true;
      std::fill(isReached.begin() + stops.front().point + 1,
                isReached.begin() + stops.back().point + 1, true);
      if (index == 0 || stretches[index - 1].work == stretches[index].work)
        continue;
      const std::uint32_t last = stretches[index - 1].stops.back().point;
      const auto next = std::ranges::upper_bound(stops, last, {}, &Level::point);
      reworked[{last, next == stops.end() ? last : next->point}].insert(workload);
    }
  }

  std::vector<Gap> gaps() const {
    std::vector<Gap> all;
    std::optional<std::uint32_t> previous;
    for (std::uint32_t point = 0; point < isMeasured.size(); ++point) {
      if (!isMeasured[point])
        continue;
      if (previous && !isReached[point])
        all.push_back({*previous, point});
      previous = point;
    }
    for (const auto& [span, workloads] : reworked)
      all.push_back({span.first, span.second, {workloads.begin(), workloads.end()}});
    return all;
  }

private:
  std::vector<bool> isMeasured;
  std::vector<bool> isReached; ///< Some stretch leads to it, or past it.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::set<std::string>> reworked;
};

/// Whether little of a creep came after the position `arrival`.
bool isOverBy(const Line& line, const Change& creep, std::uint64_t arrival) {
  const Trend& series = line.series[creep.series];
  const auto isBefore = [&](const Level& level) {
    return line.points[level.point].position < arrival;
  };
  for (const std::vector<Level>& levels : series.stretches) {
    const auto start = std::ranges::find(levels, creep.from, &Level::point);
    const auto end = std::ranges::find(levels, creep.to, &Level::point);
    if (start == levels.end() || end == levels.end())
      continue;
    const double accepted = std::partition_point(start, end, isBefore)->value;
    const double share = (end->value - accepted) / (end->value - start->value);
    if (share <= 0 ||
        (share < 0.25 && std::abs(end->value - accepted) <= series.threshold * std::abs(accepted)))
      return true;
  }
  return line.points[creep.to].position == arrival;
}

bool selectsSeries(const std::string& glob, const Trend& series) {
  const auto matches = [&](const std::string& name) {
    return model::CaseKey{name, series.size, series.file}.matches(glob);
  };
  return matches(series.workload) || std::ranges::any_of(series.formerNames, matches);
}

/// A commit accepts what it was measured to cause, and creep up to it. A range accepts all within
/// it.
void accept(Line& line, const Acknowledgement& item, const Ancestry& ancestry) {
  const std::uint64_t arrival = ancestry.arrivalOf(item.commit, item.depth);
  const std::uint64_t start = item.from.empty() ? 0 : ancestry.arrivalOf(item.from, item.fromDepth);
  std::set<std::uint32_t> narrowed;
  for (const Change& change : line.changes)
    if (change.isRegression && change.status == Status::Confirmed &&
        line.isOneCommit(change.from, change.to) && line.points[change.to].commit == item.commit)
      narrowed.insert(change.series);
  for (Change& change : line.changes) {
    const Point& from = line.points[change.from];
    const Point& to = line.points[change.to];
    const bool isInRange = to.isMerged ? ancestry.positionOf(item.commit) == to.position
                                       : from.position < arrival && arrival <= to.position;
    const bool isItsOwn = item.commit == to.commit && line.isOneCommit(change.from, change.to);
    const bool isCovered = (item.from == from.commit && item.commit == to.commit) ||
                           (start > 0 && start < to.position && to.position <= arrival &&
                            (to.isMerged || start <= from.position));
    const bool isAssumed =
        isInRange && !narrowed.contains(change.series) &&
        (change.kind == Kind::Creep ? isOverBy(line, change, arrival) : !item.isExact);
    if (change.isRegression && (isItsOwn || isCovered || isAssumed) &&
        selectsSeries(item.only, line.series[change.series]))
      change.accepted = item;
  }
}

bool overlap(const Change& left, const Change& right) {
  return left.from < right.to && right.from < left.to && left.isRegression == right.isRegression;
}

/// A file of a project has too few pairs to confirm a change that it shares with its total.
void dropWhatTotalsExplain(Line& line) {
  std::vector<Change> totals;
  std::ranges::copy_if(line.changes, std::back_inserter(totals), [&](const Change& each) {
    return line.series[each.series].isSum() && each.status != Status::Refuted && each.logRatio;
  });
  std::erase_if(line.changes, [&](const Change& change) {
    const Trend& own = line.series[change.series];
    return change.status == Status::Unconfirmed && change.logRatio && !own.isSum() &&
           !own.file.empty() && std::ranges::any_of(totals, [&](const Change& total) {
             const Trend& sum = line.series[total.series];
             return overlap(change, total) && sum.workload == own.workload &&
                    sum.variant == own.variant && sum.measure == own.measure &&
                    std::abs(change.logRatio->value) < 2 * std::abs(total.logRatio->value);
           });
  });
}

/// A total's regression is accepted once those of its parts all are.
void acceptTotals(Line& line) {
  // The workloads' first, since they are parts of the suite's.
  for (const bool isSuite : {false, true})
    for (Change& total : line.changes) {
      const Trend& sum = line.series[total.series];
      if (!sum.isSum() || sum.workload.empty() != isSuite || total.accepted)
        continue;
      const auto isPart = [&](const Change& each) {
        const Trend& part = line.series[each.series];
        return each.series != total.series && overlap(each, total) &&
               each.status == Status::Confirmed && part.variant == sum.variant &&
               part.measure == sum.measure && (isSuite || part.workload == sum.workload);
      };
      if (auto parts = line.changes | std::views::filter(isPart);
          parts &&
          std::ranges::all_of(parts, [](const Change& each) { return each.accepted.has_value(); }))
        total.accepted = parts.front().accepted;
    }
}

/// Runs on different days differ in speed, so a change is restated at the level that its series
/// has.
void alignLevels(std::vector<Change>& changes, std::span<const Stretch> stretches) {
  std::ranges::sort(changes, {}, [](const Change& each) { return std::pair(each.from, each.to); });
  for (auto change = changes.begin(); change != changes.end(); ++change)
    for (const Stretch& stretch : stretches) {
      const auto next = std::ranges::upper_bound(stretch.stops, change->from, {}, &Level::point);
      if (change->exact || !change->logRatio || next == stretch.stops.begin() ||
          change->to > stretch.stops.back().point)
        continue;
      double level = (next - 1)->value;
      // A bisection places several between two levels.
      for (const Change& earlier : std::ranges::subrange(changes.begin(), change))
        if (earlier.from >= (next - 1)->point && earlier.to <= change->from && earlier.logRatio &&
            earlier.status != Status::Refuted)
          level *= std::exp(earlier.logRatio->value);
      change->level = {level, level * std::exp(change->logRatio->value)};
    }
}

} // namespace

Line pairedLine(const store::Store& store, std::span<const Entry> runs, const Query& query,
                std::span<const Acknowledgement> acknowledgements) {
  const Ancestry ancestry(runs, query.branch);
  Line line{.suite = runs.front().run.header.suite,
            .repository = ancestry.folder,
            .order = ancestry.order()};
  const Numbers numbers = placeCommits(line, runs, ancestry);
  std::vector<PlacedPair> wanted;
  for (const Entry& entry : runs)
    addPairs(wanted, entry, numbers);
  Links links = readLinks(store, wanted, query.only);
  line.suitePath = links.suitePath;

  GapFinder finder(line.points.size());
  for (LinkedTrend& linked : links.series) {
    Analysis analysis = analyse(linked, line.points);
    linked.links = std::vector<Link>();
    if (analysis.stretches.empty() && analysis.changes.empty())
      continue;
    alignLevels(analysis.changes, analysis.stretches);
    for (Change& change : analysis.changes) {
      change.series = static_cast<std::uint32_t>(line.series.size());
      line.changes.push_back(std::move(change));
    }
    line.series.push_back({linked, linked.threshold, {}, linked.formerNames});
    for (const Stretch& stretch : analysis.stretches)
      line.series.back().stretches.emplace_back(stretch.stops.begin(), stretch.stops.end());
    finder.add(linked.workload, analysis.stretches);
  }
  line.gaps = finder.gaps();
  for (const Acknowledgement& item : acknowledgements)
    accept(line, item, ancestry);
  dropWhatTotalsExplain(line);
  acceptTotals(line);
  return line;
}

} // namespace irfarm::history
