#include "harness/judge/comparison.h"

#include "harness/base/stats/change_points.h"
#include "harness/base/support/error.h"
#include "harness/judge/case_findings.h"
#include "harness/judge/causes.h"
#include "harness/judge/imports.h"
#include "harness/judge/ladders.h"
#include "harness/judge/notes.h"
#include "harness/judge/totals.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace irfarm::judge {

using namespace model;
using stats::Verdict;

namespace {

struct MatchedWorkload {
  const Workload* workload;
  std::optional<CasePair> startup;
  std::vector<CasePair> cases;
};

/// Every case that either run planned, matched by workload, size and file.
std::vector<MatchedWorkload> matchCases(const SubjectPair& subjectPair) {
  std::vector<MatchedWorkload> workloads;
  std::map<std::string, std::size_t> workloadPlaces;
  std::map<std::tuple<std::size_t, std::uint64_t, std::string>, CasePair> cases;
  for (const Side side : {Head, Base}) {
    const Run& run = subjectPair.sides[side].run();
    for (std::uint32_t index = 0; index < run.cases.size(); ++index) {
      const Case& item = run.cases[index];
      const auto [place, isNew] =
          workloadPlaces.try_emplace(run.workloadOf(item).name, workloads.size());
      if (isNew)
        workloads.push_back({.workload = &run.workloadOf(item)});
      std::optional<CasePair>& startup = workloads[place->second].startup;
      if (item.startup && !startup)
        startup = CasePair{};
      (item.startup ? *startup : cases[{place->second, item.size, item.file}])[side] = index;
    }
  }
  for (const auto& [key, pair] : cases)
    workloads[std::get<0>(key)].cases.push_back(pair);
  return workloads;
}

void addWorkload(Comparison& comparison, const SubjectPair& subjectPair,
                 const MatchedWorkload& matched) {
  // What did not compile cannot run, and one row says so.
  std::vector<bool> isOver(matched.cases.size());
  for (const Step step : stepsOf(*matched.workload)) {
    std::vector<std::vector<Row>> sizes;
    for (std::size_t index = 0; index < matched.cases.size(); ++index) {
      if (isOver[index])
        continue;
      sizes.push_back(subjectPair.rowsOf(matched.cases[index], step));
      isOver[index] = std::ranges::all_of(sizes.back(), isBroken);
    }
    if (matched.startup && comparison.subjects[Base].isBuilt() &&
        comparison.subjects[Head].isBuilt())
      std::ranges::move(scalingOf(subjectPair.rowsOf(*matched.startup, step), sizes,
                                  *matched.workload, step, subjectPair.basis),
                        std::back_inserter(comparison.scaling));
    for (std::vector<Row>& rows : sizes)
      for (Row& row : rows)
        (row.verdict ? comparison.rows : comparison.unjudged).push_back(std::move(row));
  }
}

/// Between two runs, the machine's drift moves all series by about one factor, so the strict level
/// for many independent series is too strict. A change beyond the drift is decided if most series
/// show it, or if it stands out from the others.
void judgeAgainstTheRest(std::vector<Row>& rows) {
  constexpr std::size_t fewest = 8;
  constexpr double leastSpread = 0.03;
  std::map<Metric, std::vector<Row*>> byMetric;
  for (Row& row : rows)
    if (row.logRatio && !row.exact && row.series->unit == "s")
      byMetric[row.series->metric].push_back(&row);
  for (auto& [metric, alike] : byMetric) {
    if (alike.size() < fewest)
      continue;
    std::ranges::sort(alike, {}, [](const Row* row) { return row->logRatio->value; });
    const auto verdictOf = [](const Row* row) {
      return verdictAt(*row, {row->threshold, stats::tuning::falseAlarmRate});
    };
    const Row* middle = alike[alike.size() / 2];
    std::vector<double> deviations;
    for (const Row* row : alike)
      deviations.push_back(row->logRatio->value - middle->logRatio->value);
    const double reach = stats::known(0, std::max(stats::robustSpread(deviations), leastSpread))
                             .interval(stats::strictLevel(rows.size(), 1))
                             .high;
    for (Row* row : alike)
      if (const Verdict verdict = verdictOf(row);
          row->verdict == Verdict::Inconclusive && stats::isChange(verdict) &&
          (verdictOf(middle) == verdict ||
           std::abs(row->logRatio->value - middle->logRatio->value) > reach)) {
        row->verdict = verdict;
        row->note.clear();
      }
  }
}

/// Among many noisy series some always look worse by chance, so the level falls with their number.
/// Whole processes are counted apart, or a report of many phases would hide them.
void markProbableRegressions(Comparison& comparison) {
  std::map<bool, std::vector<Row*>> undecided;
  for (std::vector<Row>* list : {&comparison.rows, &comparison.totals})
    for (Row& row : *list)
      if (row.verdict == Verdict::Inconclusive && !row.isCovered && !row.looksWorse &&
          (row.logRatio || row.relativeChange))
        undecided[isTotalPhase(row.series->phase)].push_back(&row);
  for (const auto& [isWhole, rows] : undecided) {
    const double level = std::min(stats::tuning::probeLevel,
                                  stats::tuning::unsureRate / static_cast<double>(rows.size()));
    for (Row* row : rows)
      if (verdictAt(*row, {row->threshold, level}) == Verdict::Regressed) {
        row->looksWorse = true;
        row->note =
            "probably regressed, so this is no pass" +
            (row->note.empty() || row->note.starts_with("probably") ? "" : "; " + row->note);
      }
  }
}

/// Imports are taken to be from like machines unless both say otherwise. Returns the note on that.
std::string requireLikeImports(const MeasuredSubject& base, const MeasuredSubject& head) {
  if (!isImported(base.run()) || !isImported(head.run()))
    throw InputError(fmt::format("only one of {} and {} was imported, and other tools measure in "
                                 "other ways. Export the measured one and import it again",
                                 base.name(), head.name()));
  const Machine& older = base.run().machines.at(0);
  const Machine& newer = head.run().machines.at(0);
  const bool areNamed = older.key != unnamedMachine && newer.key != unnamedMachine;
  if (areNamed && older.key != newer.key)
    throw InputError(fmt::format("{} and {} ran on unlike machines: {} against {}. To compare them "
                                 "anyway, import both with the same --machine NAME",
                                 base.name(), head.name(), older.cpu, newer.cpu));
  return "Both were imported: cases of one name are taken to be the same work, and " +
         (areNamed ? fmt::format("both are said to have run on {}.", newer.cpu)
                   : "the machines, which are not both named, to be alike.");
}

void requireLikeMachines(const MeasuredSubject& base, const MeasuredSubject& head) {
  const auto describe = [](const MeasuredSubject& measured) {
    std::map<std::uint64_t, std::string> types;
    for (const Machine& machine : measured.run().machines)
      types[machine.key] = machine.describe();
    std::vector<std::string> names;
    names.reserve(types.size());
    for (const auto& [key, name] : types)
      names.push_back(fmt::format("{} [{:016x}]", name, key));
    return names;
  };
  const std::vector<std::string> baseTypes = describe(base);
  const std::vector<std::string> headTypes = describe(head);
  if (baseTypes != headTypes || baseTypes.size() > 1)
    throw InputError(fmt::format(
        "{} and {} never ran as a pair, nor on one type of machine: {} against {}. Measure both in "
        "one run",
        base.name(), head.name(), fmt::join(baseTypes, ", "), fmt::join(headTypes, ", ")));
}

} // namespace

Verdict Comparison::verdict() const {
  Verdict worst = Verdict::Unchanged;
  for (const std::vector<Row>* list : {&rows, &totals})
    for (const Row& row : *list)
      if (counts(row))
        worst = std::min(worst, *row.verdict);
  for (const ScalingRow& row : scaling)
    worst = std::min(worst, row.verdict);
  return worst;
}

bool isBroken(const Row& row) {
  return !row.failures.empty() || row.verdict == Verdict::Missing || row.verdict == Verdict::Failed;
}

bool Comparison::probablyRegressed() const {
  return std::ranges::any_of(rows, &Row::looksWorse) ||
         std::ranges::any_of(totals, &Row::looksWorse);
}

bool Comparison::incomplete() const {
  return stoppedEarly || !doubts.empty() || std::ranges::any_of(rows, isBroken);
}

Comparison compare(MeasuredSubject base, MeasuredSubject head) {
  const SubjectPair subjectPair(base, head);
  const std::array subjects{base.run().subjects[base.subject], head.run().subjects[head.subject]};
  const bool areBuilt = std::ranges::all_of(subjects, &Subject::isBuilt);
  std::vector<std::string> notes;
  if (subjectPair.basis == Basis::Unpaired && (isImported(base.run()) || isImported(head.run())))
    notes.push_back(requireLikeImports(base, head));
  else if (subjectPair.basis == Basis::Unpaired && areBuilt)
    requireLikeMachines(base, head);
  Comparison comparison{.base = base.name(),
                        .head = head.name(),
                        .suite = head.run().header.suite,
                        .suitePath =
                            base.run().header.suitePath.empty() ? "" : head.run().header.suitePath,
                        .runs = {base.run().header.id, head.run().header.id},
                        .subjects = subjects,
                        .basis = subjectPair.basis,
                        .stoppedEarly = !base.run().header.complete || !head.run().header.complete};
  comparison.notes = std::move(notes);
  for (const MatchedWorkload& workload : matchCases(subjectPair))
    addWorkload(comparison, subjectPair, workload);
  // A pass needs something that was judged.
  if (comparison.rows.empty())
    for (Row& row : std::exchange(comparison.unjudged, {})) {
      row.verdict = Verdict::Missing;
      comparison.rows.push_back(std::move(row));
    }
  if (subjectPair.basis == Basis::Unpaired)
    judgeAgainstTheRest(comparison.rows);
  addCauses(comparison, base, head);
  addTotals(comparison);
  markProbableRegressions(comparison);
  if (areBuilt)
    addNotes(comparison, base, head);
  return comparison;
}

} // namespace irfarm::judge
