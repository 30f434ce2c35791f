#include "harness/history/links.h"

#include "harness/judge/case_findings.h"
#include "harness/store/run_file.h"
#include "harness/support/text.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <fmt/format.h>
#include <future>

namespace irfarm::history {

using namespace record;

namespace {

/// Each holds its samples in memory. More would only wait, as HDF5 reads on one thread.
constexpr std::size_t runsAtOnce = 3;

struct Found {
  SeriesKey key;
  double threshold;
  Link link;
};

std::optional<std::uint64_t> soleMachine(const Run& run) {
  const auto differ =
      std::ranges::adjacent_find(run.samples, std::not_equal_to(), &Sample::machineKey);
  if (run.samples.empty() || differ != run.samples.end())
    return std::nullopt;
  return run.samples.front().machineKey;
}

/// Completes `link` from a row. False if the row says nothing that a history can use.
bool take(Link& link, const judge::Row& row) {
  if (!row.verdict || row.verdict == stats::Verdict::Missing)
    return false;
  link.verdict = *row.verdict;
  link.fails = !row.failures.empty();
  if (link.fails)
    return link.verdict == stats::Verdict::Regressed;
  link.level = {row.level[link.isPair() ? judge::Base : judge::Head], row.level[judge::Head]};
  link.exact = row.exact;
  if (const auto& estimate = row.logRatio ? row.logRatio : row.relativeChange)
    link.error = estimate->error;
  if (row.logRatio)
    link.logRatio = row.logRatio->value;
  return std::isfinite(link.level[0] + link.level[1]) &&
         (!link.isPair() || link.exact || std::isfinite(link.error));
}

std::vector<Found> linksOf(const Run& run, const RunRequests& wanted, const std::string& only) {
  if (run.samples.empty())
    return {};
  const judge::Evidence evidence(run);
  const std::optional<std::uint64_t> machine = soleMachine(run);
  std::vector<Found> found;
  for (const auto& [subjects, points, variant] : wanted.requests) {
    const judge::Matchup matchup({&evidence, subjects[0]}, {&evidence, subjects[1]});
    const std::uint32_t head = std::max(std::ranges::max(subjects), headsOf(run).front());
    for (std::uint32_t index = 0; index < run.cases.size(); ++index) {
      const Case& item = run.cases[index];
      SeriesKey key{variant, run.workloadOf(item).name, item.size, item.file};
      if (item.startup || !selects(only, key.workload, key.caseLabel()))
        continue;
      for (const Step step : stepsOf(run.workloadOf(item))) {
        const Link blank{.run = &wanted.entry->run.header,
                         .from = points[0],
                         .to = points[1],
                         .work = evidence.workOf({index, step, head}),
                         .machine = machine,
                         .isDirect = matchup.basis == judge::Basis::Paired};
        for (const judge::Row& row : matchup.rowsOf({index, index}, step))
          if (Link link = blank; take(link, row)) {
            key.measure = row.series;
            found.push_back({key, row.threshold, link});
          }
      }
    }
  }
  return found;
}

/// Gathers links into series, newest run first. A series goes on through a change of its workload's
/// name, and of how its values are marked.
class SeriesIndex {
public:
  explicit SeriesIndex(std::vector<LinkedSeries>& series) : series(series) {}

  void add(const std::vector<Found>& run) {
    std::size_t place = 0;
    for (const Found& found : run) {
      // Runs mostly have their series in one order, which saves the search.
      if (place == series.size() || found.key != series[place])
        place = placeOf(found, run);
      series[place++].links.push_back(found.link);
    }
  }

private:
  std::size_t placeOf(const Found& found, const std::vector<Found>& run) {
    const auto [known, isNew] = places.try_emplace(found.key, series.size());
    if (!isNew)
      return known->second;
    const auto& [variant, workload, size, file, measure] = found.key;
    auto& alike = byMeasure[{variant, size, file, measure->phase, measure->metric, measure->unit}];
    for (const std::size_t place : alike) {
      LinkedSeries& other = series[place];
      const auto isOthers = [&](const Found& each) { return each.key.workload == other.workload; };
      if (other.workload != workload && found.link.isPair() &&
          other.links.back().work == found.link.work &&
          other.links.back().run->started > found.link.run->started &&
          std::ranges::none_of(run, isOthers))
        other.formerNames.insert(workload);
      if ((other.workload == workload || other.formerNames.contains(workload)) &&
          other.measure->higherIsBetter == measure->higherIsBetter)
        return known->second = place;
    }
    alike.push_back(series.size());
    series.push_back({found.key, found.threshold});
    return known->second;
  }

  std::vector<LinkedSeries>& series;
  std::map<SeriesKey, std::size_t> places;
  std::map<
      std::tuple<std::string, std::uint64_t, std::string, std::string, std::string, std::string>,
      std::vector<std::size_t>>
      byMeasure;
};

std::optional<Run> load(const store::Store& store, const store::Entry& entry) {
  try {
    return store::readMeasurements(entry.path);
  } catch (const std::exception&) {
    return store.load(entry); // It words the warning.
  }
}

} // namespace

Links readLinks(const store::Store& store, std::span<const RunRequests> runs,
                const std::string& only) {
  Links links;
  SeriesIndex index(links.series);
  std::deque<std::future<std::vector<Found>>> pending;
  const auto collectOldest = [&] {
    index.add(pending.front().get());
    pending.pop_front();
  };
  for (const RunRequests& wanted : runs) {
    std::optional<Run> run = wanted.requests.empty() ? std::nullopt : load(store, *wanted.entry);
    if (!run)
      continue;
    if (links.suitePath.empty())
      links.suitePath = run->header.suitePath;
    for (const Machine& machine : run->machines)
      links.machines[machine.key] =
          machine.cores > 0 ? fmt::format("{} with {}", machine.cpu, countOf(machine.cores, "core"))
          : machine.cpu.empty() ? "an unnamed machine"
                                : machine.cpu;
    pending.push_back(std::async(std::launch::async, [&wanted, &only, run = std::move(*run)] {
      return linksOf(run, wanted, only);
    }));
    if (pending.size() == runsAtOnce)
      collectOldest();
  }
  while (!pending.empty())
    collectOldest();
  return links;
}

} // namespace irfarm::history
