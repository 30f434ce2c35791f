#include "harness/lab/farm/duration.h"

#include "harness/define/plan/plan.h"
#include "harness/define/suite/variables.h"
#include "harness/judge/sampling.h"
#include "harness/lab/measure/sampler.h"

#include <cmath>
#include <sys/timerfd.h>

namespace irfarm::farm {
namespace {

using namespace model;

/// No new case is tried after the first of these, and any execution is ended at the second.
constexpr double usualSeconds = 3;
constexpr std::time_t mostSeconds = 15;

/// Of a workload's files by size, the shares at which one is tried. Any start of it is well spread.
constexpr std::array triedShares{0.5, 0.9, 0.1, 0.7, 0.3};

/// The seconds of one execution, by case and step.
using Costs = std::map<std::pair<std::uint32_t, Step>, double>;

Costs storedCosts(const Run& planned, const store::Store& store) {
  Costs costs;
  if (!fs::is_directory(store.path()))
    return costs;
  std::map<CaseKey, std::uint32_t> places;
  for (std::uint32_t index = 0; index < planned.cases.size(); ++index)
    places[planned.keyOf(planned.cases[index])] = index;
  const std::vector<store::Entry> entries = store.list();
  const auto latest = std::ranges::find_if(entries, [&](const store::Entry& each) {
    return each.run.header.suite == planned.header.suite && !each.run.header.isNarrow;
  });
  if (const std::optional<Run> run = latest == entries.end() ? std::nullopt : store.load(*latest))
    for (const Sample& sample : run->samples)
      if (const auto place = places.find(run->keyOf(run->cases[sample.caseIndex]));
          place != places.end() && sample.status == Status::Ok && sample.mode != Mode::Duet &&
          !std::isnan(sample.totals[metrics::wall]) &&
          run->workloadOf(sample.track()).command ==
              planned.workloadOf(planned.cases[place->second]).command)
        costs[{place->second, sample.step}] = sample.totals[metrics::wall];
  return costs;
}

std::vector<std::uint32_t> casesOf(const Run& run, std::uint32_t workload) {
  std::vector<std::uint32_t> cases;
  for (const Case& item : std::ranges::equal_range(run.cases, workload, {}, &Case::workload))
    if (!item.startup)
      cases.push_back(&item - run.cases.data());
  return cases;
}

/// In the order in which to try them. None if that could change the user's files, or mislead.
std::vector<std::uint32_t> casesToTry(const plan::Experiment& experiment, std::uint32_t index) {
  const Workload& workload = experiment.run.workloads[index];
  const suite::Procedure& procedure = experiment.procedures[index];
  std::vector<std::uint32_t> cases = casesOf(experiment.run, index);
  if (!plan::seemsPrivate(experiment, {cases.front(), stepsOf(workload).front()}) ||
      workload.gpus > 0 || workload.metric->hardwareEvent ||
      (!procedure.prepare.empty() && !suite::mentions(procedure.prepare, "workdir")))
    return {};
  if (!experiment.files[cases.front()] || cases.size() <= triedShares.size())
    return cases;
  std::ranges::sort(cases, {}, [&](std::uint32_t each) {
    return std::pair(fs::file_size(experiment.files[each]->path), each);
  });
  std::vector<std::uint32_t> chosen(triedShares.size());
  std::ranges::transform(triedShares, chosen.begin(), [&](double share) {
    return cases[static_cast<std::size_t>(share * static_cast<double>(cases.size()))];
  });
  return chosen;
}

/// Workloads take turns. Returns how many executions it timed.
std::size_t tryCases(const plan::Experiment& experiment,
                     const std::multimap<std::size_t, std::uint32_t>& byTurn, Costs& costs) {
  const Descriptor timer(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
  const itimerspec limit{.it_value = {.tv_sec = mostSeconds}};
  ::timerfd_settime(timer.get(), 0, &limit, nullptr);
  measure::Workspace workspace(launcher::installedLauncher(), timer.get());
  const measure::NodeShare node = measure::surveyNode();
  measure::Sampler sampler(experiment, workspace, node);
  const double started = secondsSince1970();
  std::size_t tried = 0;
  for (const auto& [turn, index] : byTurn)
    for (const Step step : stepsOf(experiment.run.workloadOf(experiment.run.cases[index]))) {
      if (turn > 0 && secondsSince1970() - started > usualSeconds)
        return tried;
      const measure::TaskResult result = sampler.run({.track = {index, step},
                                                      .mode = Mode::Interleaved,
                                                      .firstRound = 1,
                                                      .cores = {node.cores.front()}});
      if (!result.fault.empty())
        return tried;
      if (result.samples.size() == 1 && !result.samples.front().isFatal()) {
        costs[{index, step}] = result.samplingSeconds;
        ++tried;
      }
    }
  return tried;
}

/// A file that was not timed costs what the others do, and a size is in proportion to the last one.
void fillIn(const Run& run, const std::vector<std::uint32_t>& cases, Step step, Costs& costs) {
  double sum = 0;
  double count = 0;
  double perUnit = 0;
  for (const std::uint32_t index : cases)
    if (const auto known = costs.find({index, step}); known != costs.end()) {
      sum += known->second;
      ++count;
      perUnit = known->second / std::max(1.0, static_cast<double>(run.cases[index].size));
    }
  for (const std::uint32_t index : cases)
    if (const auto size = static_cast<double>(run.cases[index].size); count > 0)
      costs.try_emplace({index, step}, size > 0 ? perUnit * size : sum / count);
}

} // namespace

Duration estimateDuration(const plan::Experiment& experiment, const store::Store& store,
                          bool mayTry) {
  const Run& run = experiment.run;
  Costs costs = storedCosts(run, store);
  const auto isTimed = [&](std::uint32_t workload) {
    return std::ranges::any_of(casesOf(run, workload), [&](std::uint32_t index) {
      return costs.contains({index, stepsOf(run.workloads[workload]).front()});
    });
  };
  std::multimap<std::size_t, std::uint32_t> byTurn;
  for (std::uint32_t workload = 0; workload < run.workloads.size(); ++workload)
    if (mayTry && !isTimed(workload))
      for (std::size_t turn = 0; const std::uint32_t index : casesToTry(experiment, workload))
        byTurn.emplace(turn++, index);

  Duration duration{.tried = byTurn.empty() ? 0 : tryCases(experiment, byTurn, costs)};
  for (std::uint32_t workload = 0; workload < run.workloads.size(); ++workload) {
    if (!isTimed(workload))
      duration.unknown.push_back(run.workloads[workload].name);
    for (const Step step : stepsOf(run.workloads[workload]))
      fillIn(run, casesOf(run, workload), step, costs);
  }
  for (const Track track : tracksOf(run))
    duration.seconds += costs[{track.caseIndex, track.step}] * run.cases[track.caseIndex].shards *
                        judge::leastPairs(run, track) * (track.head == 0 ? 1 : 2);
  return duration;
}

} // namespace irfarm::farm
