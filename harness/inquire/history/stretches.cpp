#include "harness/inquire/history/stretches.h"

#include "harness/base/stats/tuning.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace irfarm::history {

namespace tuning = stats::tuning;

namespace {

/// Stands for no error at all, where one must be positive.
constexpr double tiny = 1e-12;

/// A point doing some work.
using Node = std::pair<std::uint64_t, std::uint32_t>;

/// For each of `count` nodes, the first that `edges` connect it to.
std::vector<std::uint32_t> rootsOf(std::size_t count, std::span<const stats::Difference> edges) {
  std::vector<std::uint32_t> roots(count);
  std::iota(roots.begin(), roots.end(), 0);
  const auto find = [&](std::uint32_t node) {
    while (roots[node] != node)
      node = roots[node] = roots[roots[node]];
    return node;
  };
  for (const stats::Difference& edge : edges) {
    const std::array ends{find(edge.from), find(edge.to)};
    roots[std::ranges::max(ends)] = std::ranges::min(ends);
  }
  for (std::uint32_t& root : roots)
    root = roots[root];
  return roots;
}

/// A chain gives only differences. This makes them levels, by giving the last point the value that
/// was measured there.
void setLevels(Stretch& stretch, const Scale& scale) {
  const Stretch::ChainedLevel& last = stretch.stops.back();
  const double offset = scale.coordinateOf(last.measured) - stretch.chain.level(last.node);
  double largest = 0;
  for (const Stretch::ChainedLevel& stop : stretch.stops)
    largest = std::max(largest, std::abs(stop.measured));
  for (Stretch::ChainedLevel& stop : stretch.stops) {
    stop.value = scale.valueAt(offset + stretch.chain.level(stop.node));
    // Rounding must not turn a count of zero into a change.
    if (std::abs(stop.value - stop.measured) <= 1e-9 * largest)
      stop.value = stop.measured;
  }
}

} // namespace

Scale::Scale(const LinkedTrend& series) : measure(*series.measure), threshold(series.threshold) {
  for (const Link& link : series.links) {
    if (link.fails)
      continue;
    exact &= link.exact;
    isLogarithmic &=
        measure.precision == model::Precision::Timer || std::ranges::min(link.level) > 0;
    isLogarithmic &= !link.isPair() || !std::isnan(link.logRatio);
  }
  isLogarithmic &= !exact;
}

double Scale::coordinateOf(double value) const {
  return isLogarithmic ? std::log(value > 0 ? value : measure.resolution()) : value;
}

double Scale::valueAt(double coordinate) const {
  return isLogarithmic ? std::exp(coordinate) : coordinate;
}

stats::Estimate Scale::changeOf(const Link& link) const {
  const double change = isLogarithmic ? link.logRatio : link.level[1] - link.level[0];
  if (exact)
    return stats::known(change);
  const double size =
      isLogarithmic ? 1 : std::max(std::abs(link.level[0]), std::abs(link.level[1]));
  return stats::known(change,
                      std::hypot(link.exact ? 0 : size * link.error, size * tuning::linkBias,
                                 change * tuning::linkDisagreement));
}

double Scale::smallestAt(double value) const {
  double share = threshold;
  if (value > 0)
    share = std::max(share, measure.metric->smallestChange / value);
  return isLogarithmic ? std::log1p(share) : share * std::abs(value);
}

bool Scale::matters(double value, const stats::Estimate& change) const {
  if (exact)
    return stats::isChange(stats::judgeExact(value, value + change.value, threshold));
  static const double sure = stats::known(0, 1).interval(tuning::changePointLevel).high;
  return std::abs(change.value) > std::max(smallestAt(value), sure * change.error);
}

bool Scale::isTooShort(const Change& change) const {
  return measure.isTooShort(std::ranges::max(change.level));
}

double Scale::driftAt(double value) const {
  return exact ? 0 : measure.metric->drift * (isLogarithmic ? 1 : std::abs(value));
}

Change Scale::describe(std::uint32_t from, std::uint32_t to, double value,
                       const stats::Estimate& change) const {
  const double after = valueAt(coordinateOf(value) + change.value);
  Change step{.from = from,
              .to = to,
              .isRegression = (change.value > 0) != measure.higherIsBetter,
              .level = {value, after},
              .exact = exact};
  if (isLogarithmic)
    step.logRatio = change;
  else if (value > 0 && after > 0)
    step.logRatio = stats::known(std::log(after / value), change.error / std::max(value, after));
  return step;
}

std::vector<Stretch> stretchesOf(std::span<const Link> links, const Scale& scale,
                                 std::span<const Point> points) {
  std::vector<Node> nodes;
  for (const Link& link : links)
    nodes.insert(nodes.end(), {{link.work, link.from}, {link.work, link.to}});
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());

  std::vector<Stretch::ChainedLevel> stops(nodes.size());
  std::vector<stats::Difference> edges;
  for (const auto& link : std::views::reverse(links)) {
    const auto visit = [&](std::uint32_t point, double measured) {
      const auto node = std::ranges::lower_bound(nodes, Node(link.work, point)) - nodes.begin();
      stops[node] = {{point}, 0, measured, link.machine};
      return static_cast<std::uint32_t>(node);
    };
    const stats::Estimate change = scale.changeOf(link);
    const stats::Difference edge{visit(link.from, link.level[0]), visit(link.to, link.level[1]),
                                 change.value, std::max(change.error, tiny)};
    if (link.isPair())
      edges.push_back(edge);
  }

  struct Part {
    std::size_t nodes = 0;
    std::vector<Stretch::ChainedLevel> stops;
    std::vector<stats::Difference> edges;
  };
  const std::vector<std::uint32_t> roots = rootsOf(nodes.size(), edges);
  std::map<std::uint32_t, Part> parts;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    Part& part = parts[roots[node]];
    stops[node].node = part.nodes++;
    if (stops[node].point < points.size() && !points[stops[node].point].isMerged)
      part.stops.push_back(stops[node]);
  }
  for (const auto& [from, to, value, error] : edges)
    parts[roots[from]].edges.push_back({static_cast<std::uint32_t>(stops[from].node),
                                        static_cast<std::uint32_t>(stops[to].node), value, error});

  std::vector<Stretch> stretches;
  for (auto& [root, part] : parts)
    if (!part.stops.empty()) {
      stretches.push_back({nodes[root].first, {part.nodes, part.edges}, std::move(part.stops)});
      setLevels(stretches.back(), scale);
    }
  std::ranges::sort(stretches, {}, [](const Stretch& each) {
    return std::pair(each.stops.back().point, each.stops.front().point);
  });
  return stretches;
}

} // namespace irfarm::history
