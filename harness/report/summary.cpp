#include "harness/report/summary.h"

#include "harness/report/wording.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <tuple>
#include <utility>

namespace irfarm::report {

using namespace judge;
using stats::Verdict;

std::string outcomeText(const Comparison& comparison) {
  const Verdict verdict = comparison.verdict();
  if (!comparison.doubts.empty() && verdict > Verdict::Missing)
    return verdictText(Verdict::Missing);
  return comparison.basis == Basis::Alone && verdict >= Verdict::Inconclusive
             ? "measured"
             : verdictText(verdict);
}

std::string subjectsText(const Comparison& comparison) {
  return comparison.head +
         (comparison.basis == Basis::Alone ? " alone" : " against " + comparison.base);
}

std::string sourceText(const Comparison& comparison) {
  const auto& [baseRun, headRun] = comparison.runs;
  if (headRun.empty())
    return "";
  return fmt::format("suite {}, run {}", comparison.suite,
                     baseRun == headRun ? headRun : headRun + " against " + baseRun);
}

std::vector<const Row*> leadingTotals(const Comparison& comparison) {
  constexpr std::size_t phasesShown = 8;
  std::vector<const Row*> rows;
  std::map<std::string, std::multimap<double, const Row*>> phases;
  for (const Row& total : comparison.totals) {
    // A suite of one workload has that total twice.
    const auto isSame = [&](const Row& other) {
      return !other.workload.empty() && other.series == total.series && other.level == total.level;
    };
    if ((!isTotal(*total.series) && !stats::isChange(*total.verdict)) ||
        (total.workload.empty() && std::ranges::any_of(comparison.totals, isSame)))
      continue;
    if (model::isTotalPhase(total.series->phase))
      rows.push_back(&total);
    else
      phases[total.workload].emplace(-std::abs(total.level[Head] - total.level[Base]), &total);
  }
  for (const auto& [workload, byAmount] : phases) {
    std::vector<const Row*> shown;
    // A regression may be why the gate fails, so the first is shown however small.
    for (bool hasRegression = false; const auto& [amount, row] : byAmount)
      if (const bool isFirst =
              row->verdict == Verdict::Regressed && !std::exchange(hasRegression, true);
          isFirst || shown.size() < phasesShown)
        shown.push_back(row);
    const auto last = std::ranges::find(rows.rbegin(), rows.rend(), workload, &Row::workload);
    rows.insert(last.base(), shown.begin(), shown.end());
  }
  return rows;
}

std::string movedText(const Comparison& comparison) {
  const auto isOfRun = [](const Row& row) {
    return row.series->phase == model::totalPhase(model::Step::Run);
  };
  // By whether it is memory, whether it is of the compiled program, and verdict.
  std::map<std::tuple<bool, bool, Verdict>, const Row*> largest;
  for (const std::vector<Row>* rows : {&comparison.totals, &comparison.rows})
    for (const Row& row : *rows)
      if (stats::isChange(*row.verdict) && row.logRatio && model::isTotalPhase(row.series->phase))
        if (const Row*& known =
                largest[{row.series->metric == metrics::memory, isOfRun(row), *row.verdict}];
            !known ||
            (!known->isSum() && std::abs(row.logRatio->value) > std::abs(known->logRatio->value)))
          known = &row;
  const auto isOpen = [](const Row& row) {
    return isTotal(*row.series) && counts(row) && row.verdict != Verdict::Unchanged;
  };
  const bool isSettled = std::ranges::none_of(comparison.rows, isOpen) &&
                         std::ranges::none_of(comparison.totals, isOpen);
  if (largest.empty() && isSettled && comparison.verdict() == Verdict::Inconclusive &&
      std::ranges::any_of(comparison.rows, [](const Row& row) { return isTotal(*row.series); }))
    return "Total time is unchanged.";
  if (largest.empty() || !std::get<0>(largest.rbegin()->first))
    return "";
  std::string text;
  if (std::get<0>(largest.begin()->first))
    text = isSettled ? "Time is unchanged." : "Time is not settled.";
  const bool hasRuns = std::ranges::any_of(comparison.rows, isOfRun);
  for (const auto& [key, row] : largest) {
    const auto [isMemory, isRun, verdict] = key;
    const char* step = isRun ? " to run" : hasRuns ? " to compile" : "";
    text += fmt::format("{}{}{} {}: {} in {}.", text.empty() ? "" : " ",
                        isMemory                               ? "Memory"
                        : row->series->metric == metrics::wall ? "Wall time"
                                                               : "Time",
                        step, verdictText(verdict), changeText(row->logRatio), row->label());
  }
  return text;
}

std::string tallyText(const Comparison& comparison) {
  if (comparison.basis == Basis::Alone)
    return "";
  std::map<Verdict, std::size_t> counts;
  std::size_t covered = 0;
  // Of each case's first total, by step: compile time and run time do not average.
  std::map<std::string, std::map<std::string, stats::Estimate>, std::greater<>> logRatios;
  for (const Row& row : comparison.rows) {
    if (judge::counts(row))
      ++counts[*row.verdict];
    else
      ++covered;
    if (isTotal(*row.series) && row.logRatio)
      logRatios[row.series->phase].emplace(row.label(), *row.logRatio);
  }
  for (const Row& total : comparison.totals)
    if (!total.isCovered)
      ++counts[*total.verdict];
  for (const ScalingRow& row : comparison.scaling)
    ++counts[row.verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, verdictText(verdict)));
  if (covered > 0)
    parts.push_back(fmt::format("{} judged only as part of a total", covered));
  std::string text = fmt::format("{}.", fmt::join(parts, ", "));
  for (const auto& [phase, cases] : logRatios) {
    const double weight = 1 / static_cast<double>(cases.size());
    std::vector<stats::Term> terms;
    double meanError = 0;
    for (const auto& [name, logRatio] : cases) {
      terms.push_back({weight, logRatio});
      meanError += weight * logRatio.error;
    }
    if (cases.size() < 2 || !std::isfinite(meanError))
      continue;
    // Without pairs, all cases share the drift between the runs, so it does not average out.
    const stats::Estimate mean = stats::weightedSum(terms);
    const auto [low, high] =
        (comparison.basis == Basis::Paired ? mean : stats::known(mean.value, meanError))
            .interval(stats::tuning::ordinaryLevel);
    text += fmt::format(" Geometric mean of {} over {} matched cases: {} ({} to {}).", phase,
                        cases.size(), changeText(mean.value), changeText(low), changeText(high));
  }
  return text;
}

std::span<const model::Subject> subjectsOf(const Comparison& comparison) {
  return std::span(comparison.subjects).first(comparison.basis == Basis::Alone ? 1 : 2);
}

bool areBuilt(const Comparison& comparison) {
  return std::ranges::all_of(comparison.subjects, &model::Subject::isBuilt);
}

std::vector<std::string> revisionTexts(const model::Subject& subject) {
  std::vector<std::string> texts;
  if (subject.depth > 0)
    texts.push_back(
        subject.commit.starts_with(subject.name) && subject.name.size() >= 12
            ? fmt::format("{} is {}", subject.name, subject.title)
            : fmt::format("{} is {:.12} {}", subject.name, subject.commit, subject.title));
  if (!subject.isBuilt())
    texts.push_back(fmt::format("{} did not build: {}", subject.name, subject.buildError));
  return texts;
}

std::vector<std::string> notesOf(const Comparison& comparison) {
  std::vector<std::string> notes = comparison.notes;
  if (std::ranges::any_of(comparison.rows, [](const Row& row) {
        return row.verdict == Verdict::Inconclusive && counts(row);
      }))
    notes.emplace_back("An inconclusive row's interval is what the samples could not rule out.");
  return notes;
}

} // namespace irfarm::report
