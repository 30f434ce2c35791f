#include "harness/judge/benchmarks.h"

#include "harness/base/support/text.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::judge {

using namespace model;
using stats::Verdict;

namespace {

struct Benchmark {
  Row row; ///< The first of its rows.
  std::array<bool, 2> hasTime{};
  std::array<bool, 2> hasError{};
};

bool isClock(const Series& series) {
  return series.metric == metrics::cpu || series.metric == metrics::wall;
}

bool isMark(const Series& series) {
  return series.metric == metrics::error || series.metric == metrics::skipped;
}

/// The line "NAME: why" of that side, or just the name.
std::string lineOf(const Omissions& side, const std::string& name) {
  if (side.sample)
    for (const std::string_view line : split(side.sample->failure.message, '\n'))
      if (line.starts_with(name + ": "))
        return std::string(line);
  return name;
}

Row rowOf(const std::string& name, const Benchmark& benchmark,
          const std::array<Omissions, 2>& sides) {
  Row row = benchmark.row;
  if (isMark(*row.series)) {
    row.series = intern({name, metrics::cpu, "s", false, Precision::Averaged});
    row.level = {absent, absent};
  }
  row.logRatio.reset();
  row.verdict.reset();
  row.exact = false;
  for (const Side side : {Base, Head})
    if (const Sample* sample = sides[side].sample;
        benchmark.hasError[side] && !benchmark.hasTime[side]) {
      Failure failure = sample ? sample->failure : Failure();
      failure.message = "reported an error in " + lineOf(sides[side], name);
      row.failures.push_back(
          {sides[side].subject, Status::Failed, sample ? sample->shard : 0, std::move(failure)});
    }
  if (!row.failures.empty()) {
    row.verdict = benchmark.hasTime[Base] ? Verdict::Regressed : Verdict::Failed;
    row.note.clear();
  } else if (benchmark.hasTime[Base]) {
    row.verdict = Verdict::Missing;
    row.note = fmt::format("{} does not run {}", sides[Head].subject, lineOf(sides[Head], name));
  } else if (!benchmark.hasTime[Head]) {
    row.note = "skipped " + lineOf(sides[Head], name);
  }
  return row;
}

} // namespace

void judgeAbsentBenchmarks(std::vector<Row>& rows, const std::array<Omissions, 2>& sides,
                           Basis basis) {
  std::map<std::string, Benchmark> benchmarks;
  for (const Row& row : rows) {
    const Series& series = *row.series;
    // Without samples, it has been judged missing already.
    if ((!isClock(series) && !isMark(series)) || row.samples == 0)
      continue;
    const auto [place, isNew] = benchmarks.try_emplace(series.phase, Benchmark{row});
    Benchmark& benchmark = place->second;
    if (isMark(*benchmark.row.series))
      benchmark.row = row;
    for (const Side side : {Base, Head}) {
      benchmark.hasTime[side] |= isClock(series) && !std::isnan(row.level[side]);
      benchmark.hasError[side] |= series.metric == metrics::error && !std::isnan(row.level[side]);
    }
  }
  std::erase_if(benchmarks, [&](const auto& each) {
    return each.second.hasTime[Head] && (each.second.hasTime[Base] || basis == Basis::Alone);
  });
  std::erase_if(rows, [&](const Row& row) {
    return isMark(*row.series) || (isClock(*row.series) && benchmarks.contains(row.series->phase));
  });
  for (const auto& [name, benchmark] : benchmarks)
    rows.push_back(rowOf(name, benchmark, sides));
}

} // namespace irfarm::judge
