#include "harness/store/exchange/runs.h"

#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"
#include "harness/base/support/text.h"
#include "harness/judge/evidence.h"
#include "harness/judge/imports.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::exchange {

using namespace model;

namespace {

struct Part {
  const Source* source;
  const Batch* batch;
  std::uint64_t digest;
};

/// A sum, so that neither the order of rows nor the way the file was saved matters.
std::uint64_t digestOf(const Imported& content, const Batch& batch) {
  const Origin& origin = batch.origin;
  std::uint64_t digest =
      hashBytes(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", origin.suite, origin.subject, origin.run,
                            origin.machine, origin.commit, batch.date));
  for (const Execution& execution : batch.executions) {
    const CaseName& name = execution.name;
    const std::uint64_t own =
        hashBytes(fmt::format("{}\n{}\n{}\n{} {}", name.workload, name.size, name.file,
                              execution.shard, static_cast<int>(execution.status)));
    digest += own;
    for (const auto& [index, value] : execution.values) {
      const Series& series = content.series[index];
      digest +=
          hashBytes(fmt::format("{}\n{}\n{}\n{}\n{} {}", own, series.phase, series.metric->name,
                                series.unit, series.higherIsBetter, value));
    }
  }
  return digest;
}

/// Lists them in the order that a run needs, and returns each one's index.
std::map<CaseName, std::uint32_t> addCases(Run& run, const std::vector<Part>& parts,
                                           double threshold) {
  std::map<CaseName, std::uint32_t> cases;
  for (const Part& part : parts)
    for (const Execution& execution : part.batch->executions)
      cases.try_emplace(execution.name);
  for (auto& [name, index] : cases) {
    // All its samples are judged at one look.
    if (run.workloads.empty() || run.workloads.back().name != name.workload)
      run.workloads.push_back({.name = name.workload,
                               .input = std::string(judge::importedInput),
                               .metric = metrics::wall,
                               .threshold = threshold,
                               .minSamples = 2,
                               .maxSamples = 2,
                               .pairing = Pairing::Interleaved});
    index = static_cast<std::uint32_t>(run.cases.size());
    run.cases.push_back({.workload = static_cast<std::uint32_t>(run.workloads.size() - 1),
                         .size = name.size,
                         .file = name.file,
                         .startup = name.startup});
  }
  return cases;
}

void addValue(Sample& sample, const Series& series, double value) {
  if (series.metric->column && series.phase == totalPhase(sample.step))
    sample.totals[series.metric] = value;
  else
    sample.readings.push_back({intern(series), value});
}

double dateOf(const std::vector<Part>& parts) {
  double date = absent;
  for (const Part& part : parts)
    date = std::fmin(date, part.batch->date);
  return date;
}

Run runOf(const std::vector<Part>& parts, double threshold) {
  const Origin& origin = parts.front().batch->origin;
  // With a commit or a date it is a point of its subject's own history. Else it is a version.
  const bool isPoint = !origin.commit.empty() || origin.date;
  Run run{.header = {.suite = origin.suite, .complete = true},
          .subjects = {{.name = origin.subject,
                        .commit = origin.commit,
                        .variant = isPoint ? origin.subject : "",
                        .date = dateOf(parts)}},
          .machines = {
              {.key = origin.machine.empty() ? judge::unnamedMachine : hashBytes(origin.machine),
               .cpu = origin.machine}}};
  const std::map<CaseName, std::uint32_t> cases = addCases(run, parts, threshold);
  std::size_t samples = 0;
  for (const Part& part : parts)
    samples += part.batch->executions.size();
  run.samples.reserve(samples);
  std::map<std::tuple<std::uint32_t, Step, Mode, std::uint32_t>, std::uint32_t> rounds;
  for (const auto& [source, batch, digest] : parts) {
    run.binaries.push_back({0, validUtf8(source->file), digest});
    run.header.fingerprint += digest;
    for (const Execution& execution : batch->executions) {
      const std::uint32_t index = cases.at(execution.name);
      Case& item = run.cases[index];
      item.shards = std::max(item.shards, execution.shard + 1);
      run.workloads[item.workload].hasCompileStep |= execution.step != Step::Command;
      run.workloads[item.workload].hasRunStep |= execution.step == Step::Run;
      Sample sample{.caseIndex = index,
                    .step = execution.step,
                    .mode = execution.mode,
                    .round = rounds[{index, execution.step, execution.mode, execution.shard}]++,
                    .shard = execution.shard,
                    .machineKey = run.machines[0].key,
                    .status = execution.status,
                    .started = absent,
                    .failure = {execution.message}};
      for (const auto& [series, value] : execution.values)
        addValue(sample, source->content.series[series], value);
      if (!std::isnan(sample.totals[metrics::cpu]))
        run.workloads[item.workload].metric = metrics::cpu;
      run.samples.push_back(std::move(sample));
    }
  }

  return run;
}

void nameSubjects(Source& source, const std::string& given) {
  std::vector<Batch>& batches = source.content.batches;
  std::set<std::string> names;
  for (const Batch& batch : batches)
    names.insert(batch.origin.subject);
  if (given.empty() && names.contains(""))
    throw InputError(source.file + " does not name its subject; give --subject NAME");
  if (given.empty())
    return;
  if (names.size() > 1 && names.contains(given)) {
    std::erase_if(batches, [&](const Batch& batch) { return batch.origin.subject != given; });
    source.content.notes.push_back(
        fmt::format("only the rows of {} were taken; without --subject, all are", cited(given)));
    return;
  }
  for (Batch& batch : batches) {
    std::string& subject = batch.origin.subject;
    subject = names.size() == 1 || subject.empty() ? given : fmt::format("{}/{}", given, subject);
  }
}

} // namespace

void applyLabels(Source& source, const Labels& labels) {
  nameSubjects(source, labels.subject);
  for (Batch& batch : source.content.batches) {
    Origin& origin = batch.origin;
    if ((!labels.commit.empty() && !origin.commit.empty()) || (labels.date && origin.date))
      throw InputError(fmt::format("{} has its own {}s, so --{} has no use", source.file,
                                   origin.date ? "date" : "commit",
                                   origin.date ? "date" : "commit"));
    if (!labels.suite.empty() || origin.suite.empty())
      origin.suite = labels.suite.empty() ? "imported" : labels.suite;
    if (!labels.machine.empty())
      origin.machine = labels.machine;
    if (!labels.commit.empty())
      origin.commit = labels.commit;
    if (labels.date)
      origin.date = batch.date = *labels.date;
    if (!origin.commit.empty())
      origin.date.reset();
  }
}

void keepFilesApart(std::vector<Source>& sources) {
  std::map<Origin, std::map<CaseName, std::set<std::string>>> labels;
  const auto forEach = [&](auto visit) {
    for (Source& source : sources)
      if (sources.size() > 1 && !source.content.label.empty())
        for (Batch& batch : source.content.batches)
          for (Execution& execution : batch.executions)
            visit(source.content.label, execution.name, labels[batch.origin][execution.name]);
  };
  forEach([](const std::string& label, const CaseName&, std::set<std::string>& all) {
    all.insert(label);
  });
  forEach([](const std::string& label, CaseName& name, const std::set<std::string>& all) {
    if (all.size() > 1)
      name.workload = checkedName(name.workload + " " + label);
  });
}

void Stored::add(const Run& run) {
  const Subject& subject = run.subjects.front();
  std::set<std::uint64_t> digests;
  for (const Binary& source : run.binaries)
    digests.insert(source.hash);
  all.insert(digests.begin(), digests.end());
  const bool isDated = subject.commit.empty() && !subject.variant.empty();
  auto& cases =
      newest[{run.header.suite, subject.name, subject.commit, isDated ? subject.date : 0}];
  for (const Case& item : run.cases)
    cases[{run.keyOf(item), item.startup}] = digests;
}

bool Stored::has(const Batch& batch, std::uint64_t digest) const {
  const Origin& origin = batch.origin;
  const auto point =
      newest.find({origin.suite, origin.subject, origin.commit, origin.date.value_or(0)});
  // An export names its runs, each of which happened once.
  if (!origin.run.empty() || point == newest.end())
    return all.contains(digest);
  return std::ranges::all_of(batch.executions, [&](const Execution& execution) {
    const auto digests = point->second.find(execution.name);
    return digests != point->second.end() && digests->second.contains(digest);
  });
}

std::size_t makeRuns(const std::vector<Source>& sources, double threshold, const Stored& stored,
                     const std::function<void(Run)>& store) {
  std::size_t repeated = 0;
  std::set<std::uint64_t> seen;
  std::map<Origin, std::size_t> places;
  std::vector<std::vector<Part>> groups;
  for (const Source& source : sources)
    for (const Batch& batch : source.content.batches) {
      const std::uint64_t digest = digestOf(source.content, batch);
      if (stored.has(batch, digest) || !seen.insert(digest).second) {
        repeated += batch.executions.size();
        continue;
      }
      const auto [place, isNew] = places.try_emplace(batch.origin, groups.size());
      if (isNew)
        groups.emplace_back();
      groups[place->second].push_back({&source, &batch, digest});
    }
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(groups.size());
  for (const std::vector<Part>& parts : groups)
    order.emplace_back(dateOf(parts), order.size());
  if (std::ranges::none_of(order, [](const auto& each) { return std::isnan(each.first); }))
    std::ranges::sort(order);
  for (const auto& [date, index] : order)
    store(runOf(groups[index], threshold));
  return repeated;
}

} // namespace irfarm::exchange
