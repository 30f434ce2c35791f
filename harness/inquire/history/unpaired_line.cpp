#include "harness/base/stats/change_points.h"
#include "harness/base/support/text.h"
#include "harness/inquire/history/ancestry.h"
#include "harness/inquire/history/lines.h"
#include "harness/inquire/history/stretches.h"

#include <algorithm>
#include <cmath>
#include <fmt/chrono.h>
#include <numeric>
#include <ranges>
#include <set>

namespace irfarm::history {

using store::Entry;

namespace {

/// Gives each point its position, if all are commits of one first-parent line.
bool placeByGit(std::vector<Point>& points) {
  if (std::ranges::any_of(points, [](const Point& point) { return point.commit.empty(); }))
    return false;
  // An import names no repository.
  const std::optional<git::Repository> repository = repositoryAt(fs::current_path());
  std::vector<git::Commit> commits;
  for (const Point& point : points) {
    std::optional<git::Commit> commit = repository ? repository->find(point.commit) : std::nullopt;
    if (!commit)
      return false;
    commits.push_back(std::move(*commit));
  }
  const std::vector<std::string> line =
      repository->firstParentLine(std::ranges::max(commits, {}, &git::Commit::depth).hash);
  if (std::ranges::any_of(commits, [&](const git::Commit& commit) {
        return commit.depth > line.size() || line[commit.depth - 1] != commit.hash;
      }))
    return false;
  for (std::size_t index = 0; index < points.size(); ++index) {
    Point& point = points[index];
    const git::Commit& commit = commits[index];
    std::tie(point.commit, point.title, point.author, point.date, point.depth, point.position) =
        std::tie(commit.hash, commit.title, commit.author, commit.date, commit.depth, commit.depth);
  }
  return true;
}

/// Orders the line's points, which come oldest run first. Returns each one's new number.
std::vector<std::uint32_t> sortPoints(Line& line) {
  const auto isDated = [](const Point& point) { return !std::isnan(point.date); };
  line.order = placeByGit(line.points)                     ? Order::Git
               : std::ranges::all_of(line.points, isDated) ? Order::Date
                                                           : Order::Run;
  line.repository = line.order == Order::Git ? "." : "";
  const std::vector<Point> points = std::move(line.points);
  std::vector<std::uint32_t> sorted(points.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::sort(sorted, {}, [&](std::uint32_t index) {
    return std::tuple(points[index].position, line.order == Order::Date ? points[index].date : 0,
                      index);
  });
  line.points.clear();
  std::vector<std::uint32_t> numbers(points.size());
  for (const std::uint32_t index : sorted) {
    numbers[index] = static_cast<std::uint32_t>(line.points.size());
    line.points.push_back(points[index]);
  }
  return numbers;
}

void addChanges(Line& line, const std::vector<Level>& levels, const LinkedTrend& linked) {
  const Scale scale(linked);
  const model::Metric metric = linked.measure->metric;
  std::size_t repeats = 0;
  for (std::size_t index = 1; index < levels.size(); ++index)
    repeats += levels[index].value == levels[index - 1].value;
  const bool isCount =
      metric->isRepeatable || (metric == metrics::counter && 2 * repeats >= levels.size());
  std::vector<double> coordinates;
  coordinates.reserve(levels.size());
  for (const Level& level : levels)
    coordinates.push_back(scale.coordinateOf(level.value));
  std::vector<stats::ChangePoint> points;
  if (scale.exact) {
    for (std::size_t index = 1, settled = 0; index < levels.size(); ++index) {
      const auto since = [&](std::size_t start) {
        return stats::known(coordinates[index] - coordinates[start]);
      };
      const std::size_t start =
          scale.matters(coordinates[index - 1], since(index - 1)) ? index - 1 : settled;
      if (scale.matters(coordinates[start], since(start))) {
        points.push_back({start, index, coordinates[start], since(start)});
        settled = index;
      }
    }
  } else {
    const double typical = scale.valueAt(stats::trimmedMean(coordinates).value);
    points =
        stats::findChangePoints(coordinates, scale.smallestAt(typical), scale.driftAt(typical));
  }
  for (const auto& [from, to, before, change] : points) {
    Change found =
        scale.describe(levels[from].point, levels[to].point, scale.valueAt(before), change);
    found.series = static_cast<std::uint32_t>(line.series.size());
    found.kind = to > from + 1 ? Kind::Creep : Kind::Jump;
    // A count does not depend on how fast the machine was that day, so it needs no pair.
    if (scale.exact || isCount)
      found.status = Status::Confirmed;
    if (!scale.isTooShort(found))
      line.changes.push_back(std::move(found));
  }
}

/// `linked` holds the levels of one type of machine, under the line's own numbers.
void addSeries(Line& line, LinkedTrend linked) {
  std::ranges::sort(linked.links, {},
                    [](const Link& link) { return std::pair(link.to, -link.run->started); });
  // A commit that was measured again takes its newest level.
  linked.links.erase(std::ranges::unique(linked.links, {}, &Link::to).begin(), linked.links.end());
  Trend series{linked, linked.threshold};
  const Link* previous = nullptr;
  for (const Link& link : linked.links) {
    if (!previous || previous->work != link.work)
      series.stretches.emplace_back();
    if (previous && previous->work != link.work) {
      auto gap = std::ranges::find(line.gaps, link.to, &Gap::to);
      if (gap == line.gaps.end())
        gap = line.gaps.insert(gap, {previous->to, link.to});
      if (std::ranges::count(gap->workloads, linked.workload) == 0)
        gap->workloads.push_back(linked.workload);
    }
    series.stretches.back().push_back({link.to, link.level[1]});
    previous = &link;
  }
  for (const std::vector<Level>& levels : series.stretches)
    addChanges(line, levels, linked);
  line.series.push_back(std::move(series));
}

void accept(Line& line, const Acknowledgement& item) {
  const auto placeOf = [&](const std::string& name) {
    return std::ranges::find_if(
               line.points,
               [&](const Point& point) { return point.commit == name || point.name == name; }) -
           line.points.begin();
  };
  const auto last = placeOf(item.commit);
  const auto first = item.from.empty() ? last : placeOf(item.from) + 1;
  if (last == std::ssize(line.points))
    return;
  for (Change& change : line.changes) {
    const Trend& series = line.series[change.series];
    if (change.isRegression && change.from < last && first <= change.to &&
        series.matches(item.only))
      change.accepted = item;
  }
}

/// All points of an imported history have the same subject's name, so each is called by its commit
/// or date.
std::string importedName(const Point& point) {
  if (!point.commit.empty())
    return point.commit.size() >= 40 ? git::shortHash(point.commit) : point.commit;
  const std::tm time = fmt::gmtime(static_cast<std::time_t>(point.date));
  return std::fmod(point.date, 86400) == 0 ? fmt::format("{:%F}", time)
                                           : fmt::format("{:%F %T}", time);
}

/// A run with one subject makes that subject a point. A run with several is itself the point, and
/// each subject is a variant with series of its own.
std::vector<PlacedPair> levelsOf(std::span<const Entry> runs, std::vector<Point>& points) {
  std::vector<PlacedPair> wanted;
  std::map<std::string, std::uint32_t> numbers;
  for (const Entry& entry : std::views::reverse(runs)) {
    const model::Run& run = entry.run;
    const bool isAlone = run.subjects.size() == 1;
    Point point{isAlone ? run.subjects.front() : model::Subject()};
    const bool isImported = isAlone && point.name == point.variant &&
                            (!point.commit.empty() || std::isfinite(point.date));
    if (isImported)
      point.name = importedName(point);
    else if (point.commit.empty())
      point.name = isAlone ? fmt::format("{} (run {})", point.name, run.header.id) : run.header.id;
    const std::string& moment = isImported ? point.name : run.header.id;
    const auto [number, isNew] =
        numbers.try_emplace(point.commit.empty() ? moment : point.commit, points.size());
    if (isNew)
      points.push_back(std::move(point));

    for (std::uint32_t index = run.subjects.size(); index-- > 0;)
      wanted.push_back({{&entry, {index, index}},
                        {number->second, number->second},
                        isAlone ? run.subjects[0].variant : run.subjects[index].name});
  }
  std::ranges::reverse(wanted);
  return wanted;
}

} // namespace

std::vector<Line> unpairedLines(const store::Store& store, std::span<const Entry> runs,
                                const Query& query,
                                std::span<const Acknowledgement> acknowledgements) {
  std::vector<Point> points;
  Links links = readLinks(store, levelsOf(runs, points), query.only);
  std::map<std::optional<std::uint64_t>, std::set<std::uint32_t>> pointsByMachine;
  for (const LinkedTrend& series : links.series)
    for (const Link& link : series.links)
      pointsByMachine[link.machine].insert(link.to);

  std::vector<Line> lines;
  for (const auto& [machine, used] : pointsByMachine) {
    Line line{
        .suite = runs.front().run.header.suite, .suitePath = links.suitePath, .isPaired = false};
    if (!machine) {
      line.order = Order::Run;
      line.machine = "mixed machines";
      line.notes.push_back(fmt::format("Left out: {} on several types of machine at once, whose "
                                       "levels compare with no others.",
                                       countOf(used.size(), "run")));
      lines.push_back(std::move(line));
      continue;
    }
    line.machine = links.machines[*machine];
    std::vector<std::uint32_t> places(points.size());
    for (const std::uint32_t point : used) {
      places[point] = static_cast<std::uint32_t>(line.points.size());
      line.points.push_back(points[point]);
    }
    const std::vector<std::uint32_t> numbers = sortPoints(line);
    for (const LinkedTrend& series : links.series) {
      LinkedTrend own{series, series.threshold};
      for (Link link : series.links)
        if (link.machine == machine) {
          link.from = link.to = numbers[places[link.to]];
          own.links.push_back(link);
        }
      if (!own.links.empty())
        addSeries(line, std::move(own));
    }
    for (const Acknowledgement& item : acknowledgements)
      accept(line, item);
    lines.push_back(std::move(line));
  }
  return lines;
}

} // namespace irfarm::history
