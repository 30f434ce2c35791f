#include "harness/inquire/history/summary.h"

#include "harness/model/binary.h"
#include "harness/store/cached_file.h"

#include <deque>
#include <fmt/format.h>
#include <future>

namespace cereal {

IRFARM_MEMBERS(history::Summary::Part, key, work)

template <class Archive>
void serialize(Archive& archive, irfarm::history::Summary& summary) {
  auto& [parts, series, values, machine, isDirect] = summary;
  // The values are nearly all of it, and go as one block.
  std::size_t count = values.size();
  archive(parts, series, machine, isDirect, count);
  values.resize(count);
  archive(binary_data(values.data(), count * sizeof values[0]));
}

} // namespace cereal

namespace irfarm::history {
namespace {

using namespace model;
using stats::Verdict;

/// Each holds its samples in memory. More would only wait, as HDF5 reads on one thread.
constexpr std::size_t runsAtOnce = 3;

std::optional<std::uint64_t> soleMachine(const Run& run) {
  const auto differ =
      std::ranges::adjacent_find(run.samples, std::not_equal_to(), &Sample::machineKey);
  if (run.samples.empty() || differ != run.samples.end())
    return std::nullopt;
  return run.samples.front().machineKey;
}

Summary summarise(const Run& run, std::array<std::uint32_t, 2> subjects) {
  if (run.samples.empty())
    return {};
  const judge::Evidence evidence(run);
  const judge::Comparison comparison =
      judge::compare({&evidence, subjects[0]}, {&evidence, subjects[1]});
  const std::uint32_t head = std::max(std::ranges::max(subjects), headsOf(run).front());
  // By case and step. A sum's work changes with that of any of its cases.
  std::map<std::pair<CaseKey, Step>, std::uint64_t> works;
  for (std::uint32_t index = 0; index < run.cases.size(); ++index)
    if (const CaseKey key = run.keyOf(run.cases[index]); !run.cases[index].startup)
      for (const Step step : stepsOf(run.workloadOf(run.cases[index])))
        for (const CaseKey& each :
             {key, {key.workload, 0, CaseKey::allFiles}, {"", 0, CaseKey::allFiles}})
          works[{each, step == Step::Run ? step : Step::Command}] +=
              evidence.workOf({index, step, head});
  Summary summary{.machine = soleMachine(run),
                  .isDirect = comparison.basis == judge::Basis::Paired};
  std::map<std::pair<CaseKey, Step>, std::uint32_t> parts;
  std::map<const Series*, std::uint32_t> numbers;
  for (const std::vector<judge::Row>* rows : {&comparison.rows, &comparison.totals})
    for (const judge::Row& row : *rows) {
      if (row.verdict == Verdict::Missing || row.verdict == Verdict::Failed)
        continue;
      const auto [part, isNewPart] = parts.try_emplace(
          {row.key(), row.step == Step::Run ? Step::Run : Step::Command}, parts.size());
      if (isNewPart)
        summary.parts.push_back({row.key(), works[part->first]});
      const auto [number, isNew] = numbers.try_emplace(row.series, numbers.size());
      if (isNew)
        summary.series.push_back(*row.series);
      summary.values.push_back(
          {part->second, number->second, row.level,
           row.logRatio.value_or(row.relativeChange.value_or(stats::Estimate())), row.threshold,
           row.smallestBytes, row.samples, row.cores, *row.verdict, row.logRatio.has_value(),
           row.exact, !row.failures.empty(), row.isCovered});
    }
  return summary;
}

} // namespace

void readSummaries(const store::Store& store, std::span<const StoredPair> pairs,
                   const std::function<void(std::size_t, const Summary&)>& visit) {
  std::deque<std::future<Summary>> pending;
  std::size_t visited = 0;
  const auto visitUntil = [&](std::size_t left) {
    for (; pending.size() > left; pending.pop_front())
      visit(visited++, pending.front().get());
  };
  const store::Entry* loaded = nullptr;
  std::shared_ptr<const std::optional<Run>> run;
  for (const StoredPair& pair : pairs) {
    const store::CachedFile cached(pair.entry->path,
                                   fmt::format("{}-{}", pair.subjects[0], pair.subjects[1]));
    if (std::optional<std::string> bytes = cached.read()) {
      visitUntil(0);
      visit(visited++, fromBytes<Summary>(std::move(*bytes)));
      continue;
    }
    if (std::exchange(loaded, pair.entry) != pair.entry)
      run = std::make_shared<const std::optional<Run>>(store.load(*pair.entry));
    pending.push_back(std::async(std::launch::async, [run, cached, &pair] {
      Summary summary = *run ? summarise(**run, pair.subjects) : Summary();
      if (*run)
        cached.write(toBytes(summary));
      return summary;
    }));
    visitUntil(runsAtOnce - 1);
  }
  visitUntil(0);
}

} // namespace irfarm::history
