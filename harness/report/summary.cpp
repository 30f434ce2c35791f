#include "harness/report/summary.h"

#include "harness/report/wording.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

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

std::string partiesText(const Comparison& comparison) {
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

std::string tallyText(const Comparison& comparison) {
  if (comparison.basis == Basis::Alone)
    return "";
  std::map<Verdict, std::size_t> counts;
  // Of each case's first total, by step: compile time and run time do not average.
  std::map<std::string, std::map<std::string, stats::Estimate>, std::greater<>> logRatios;
  for (const Row& row : comparison.rows) {
    ++counts[*row.verdict];
    if (isTotal(*row.series) && row.logRatio)
      logRatios[row.series->phase].emplace(caseText(row), *row.logRatio);
  }
  for (const ScalingRow& row : comparison.scaling)
    ++counts[row.verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, verdictText(verdict)));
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

std::span<const record::Subject> subjectsOf(const Comparison& comparison) {
  return std::span(comparison.subjects).first(comparison.basis == Basis::Alone ? 1 : 2);
}

bool areBuilt(const Comparison& comparison) {
  return std::ranges::all_of(comparison.subjects, &record::Subject::isBuilt);
}

std::vector<std::string> revisionTexts(const record::Subject& subject) {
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
  if (std::ranges::count(comparison.rows, Verdict::Inconclusive, &Row::verdict) > 0)
    notes.emplace_back("An inconclusive row's interval is what the samples could not rule out.");
  return notes;
}

} // namespace irfarm::report
