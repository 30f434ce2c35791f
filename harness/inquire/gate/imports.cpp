#include "harness/inquire/gate/imports.h"

#include "harness/judge/imports.h"

#include <cmath>
#include <map>

namespace irfarm::gate {

using namespace model;

namespace {

struct Gathered {
  Workload workload;
  Case item;
  std::vector<Sample> samples;
  std::set<std::tuple<Step, std::string, Metric>> series; ///< Phase and metric.
};

using Cases = std::map<CaseKey, Gathered>;

/// Takes out of `sample` what newer files have, and says whether any value is left.
bool keepUnknown(Sample& sample, const Gathered& newer, Gathered& all) {
  const auto isKnown = [&](std::string_view phase, Metric metric) {
    all.series.emplace(sample.step, phase, metric);
    return newer.series.contains({sample.step, std::string(phase), metric});
  };
  std::erase_if(sample.readings, [&](const Reading& each) {
    return isKnown(each.series->phase, each.series->metric);
  });
  bool hasAny = !sample.readings.empty();
  for (const Metric metric : totalMetrics) {
    if (!std::isnan(sample.totals[metric]) && isKnown("", metric))
      sample.totals[metric] = absent;
    hasAny |= !std::isnan(sample.totals[metric]);
  }
  return hasAny;
}

void add(Cases& cases, const Run& run) {
  std::vector<Gathered*> own;
  std::vector<std::optional<Gathered>> newer;
  for (const Case& item : run.cases) {
    const auto [place, isNew] =
        cases.try_emplace(run.keyOf(item), Gathered{run.workloadOf(item), item});
    own.push_back(&place->second);
    newer.push_back(isNew ? std::nullopt : std::optional(place->second));
  }
  for (Sample sample : run.samples) {
    const std::optional<Gathered>& known = newer[sample.caseIndex];
    Gathered& all = *own[sample.caseIndex];
    const bool hasAny =
        keepUnknown(sample, known ? *known : static_cast<const Gathered&>(Gathered()), all);
    if (known && (!hasAny || sample.status != Status::Ok ||
                  known->item.shards != run.cases[sample.caseIndex].shards))
      continue;
    sample.round += known ? static_cast<std::uint32_t>(known->samples.size()) : 0;
    sample.machine = 0;
    all.samples.push_back(std::move(sample));
  }
}

} // namespace

Run withEarlierFiles(const Run& newest, const std::vector<const store::Entry*>& entries,
                     const store::Store& store) {
  const Subject& subject = newest.subjects.front();
  Cases cases;
  add(cases, newest);
  for (const store::Entry* entry : entries) {
    const Subject& other = entry->run.subjects.front();
    if (entry->run.header.id == newest.header.id || other.name != subject.name ||
        other.variant != subject.variant || other.commit != subject.commit ||
        (subject.commit.empty() && !subject.variant.empty() && other.date != subject.date))
      continue;
    const std::optional<Run> run = store.load(*entry);
    if (!run || !judge::isImported(*run))
      continue;
    if (const std::array keys{run->machines.at(0).key, newest.machines.at(0).key};
        keys[0] == keys[1] || std::ranges::count(keys, judge::unnamedMachine) > 0)
      add(cases, *run);
  }
  Run merged{.header = newest.header, .subjects = newest.subjects, .machines = newest.machines};
  for (auto& [name, each] : cases) {
    if (merged.workloads.empty() || merged.workloads.back().name != each.workload.name)
      merged.workloads.push_back(each.workload);
    each.item.workload = static_cast<std::uint32_t>(merged.workloads.size() - 1);
    for (Sample& sample : each.samples) {
      sample.caseIndex = static_cast<std::uint32_t>(merged.cases.size());
      sample.machineKey = merged.machines.front().key;
      merged.samples.push_back(std::move(sample));
    }
    merged.cases.push_back(each.item);
  }
  return merged;
}

} // namespace irfarm::gate
