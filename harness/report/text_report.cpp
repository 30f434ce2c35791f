#include "harness/report/report.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"
#include "harness/stats/tuning.h"
#include "harness/support/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::report {

using namespace judge;
using stats::Verdict;

namespace {

std::string headline(const Comparison& comparison) {
  std::string verdict = verdictText(comparison.verdict());
  std::string who = fmt::format("{} against {}", comparison.head, comparison.base);
  if (comparison.basis == Basis::Alone) {
    who = comparison.head + " alone";
    if (comparison.verdict() >= Verdict::Inconclusive)
      verdict = "measured";
  }
  std::ranges::transform(verdict, verdict.begin(),
                         [](char letter) { return std::toupper(letter); });
  const auto& [baseRun, headRun] = comparison.runs;
  return wrap(fmt::format("{}: {} (suite {}, run {})", verdict, who, comparison.suite,
                          baseRun == headRun ? headRun : headRun + " against " + baseRun));
}

std::string tally(const Comparison& comparison) {
  std::map<Verdict, std::size_t> counts;
  // Of each case's first total, by step: compile time and run time do not average.
  std::map<std::string, std::map<std::string, double>, std::greater<>> logRatios;
  for (const Row& row : comparison.rows) {
    ++counts[*row.verdict];
    if (isTotal(*row.series) && row.logRatio)
      logRatios[row.series->phase].emplace(caseText(row), row.logRatio->value);
  }
  for (const ScalingRow& row : comparison.scaling)
    ++counts[row.verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, verdictText(verdict)));
  std::string text = fmt::format("{}.", fmt::join(parts, ", "));
  for (const auto& [phase, cases] : logRatios) {
    double sum = 0;
    for (const auto& [name, logRatio] : cases)
      sum += logRatio;
    if (cases.size() > 1)
      text += fmt::format(" Geometric mean of {} over {} matched cases: {}.", phase, cases.size(),
                          changeText(sum / static_cast<double>(cases.size())));
  }
  return wrap(text);
}

std::string caseTable(const Comparison& comparison, bool showAll) {
  const bool isAlone = comparison.basis == Basis::Alone;
  Table table({"verdict", "case", "measure", ">" + printable(comparison.base),
               ">" + printable(comparison.head), ">change", ">95% interval", ">n"});
  std::size_t hidden = 0;
  const auto add = [&](const Row& row, bool matters) {
    if (!matters && !showAll) {
      ++hidden;
      return;
    }
    const bool isPlain = isAlone && row.verdict == Verdict::Unchanged;
    table.add({isPlain       ? ""
               : row.verdict ? verdictText(*row.verdict)
                             : "not judged",
               caseText(row), seriesText(*row.series), levelText(row, Base), levelText(row, Head),
               row.logRatio ? changeText(row.logRatio->value) : "",
               isAlone ? "" : intervalText(row),
               row.samples > 0 ? std::to_string(row.samples) : ""},
              row.failures.empty()
                  ? row.note
                  : row.failures.back().subject + ": " + row.failures.back().detail.message);
  };
  std::multimap<Verdict, const Row*> byVerdict;
  for (const Row& row : comparison.rows)
    byVerdict.emplace(*row.verdict, &row);
  for (const auto& [verdict, row] : byVerdict)
    add(*row, isAlone || verdict != Verdict::Unchanged || isTotal(*row->series));
  for (const Row& row : comparison.unjudged)
    add(row, std::isnan(row.level[Base]) || std::isnan(row.level[Head]));

  std::string text = table.isEmpty() ? "" : '\n' + table.render();
  if (hidden > 0)
    text +=
        fmt::format("Not listed: {}, unchanged or not judged. `irfarm compare --all` has them.\n",
                    countOf(hidden, "other measure"));
  return text;
}

std::string scalingTable(const Comparison& comparison, bool showAll) {
  const bool isAlone = comparison.basis == Basis::Alone;
  Table table({"scaling", "workload", "measure", ">" + printable(comparison.base),
               ">" + printable(comparison.head), ">95% interval", "growth"});
  const auto exponent = [](std::optional<double> value) {
    return value ? fmt::format("n^{:.2f}", *value) : "";
  };
  std::size_t hidden = 0;
  for (const ScalingRow& row : comparison.scaling) {
    if (!showAll && row.verdict == Verdict::Unchanged && !row.superlinear &&
        !isTotal(*row.series)) {
      ++hidden;
      continue;
    }
    std::string interval;
    if (row.rise && !std::isinf(row.rise->error)) {
      const auto [low, high] = row.rise->interval(stats::tuning::ordinaryLevel);
      interval = fmt::format("{:+.2f} to {:+.2f}", low, high);
    }
    table.add({isAlone ? "" : verdictText(row.verdict), row.workload, seriesText(*row.series),
               exponent(row.baseExponent), exponent(row.headExponent), interval,
               row.superlinear ? "worse than linear" : ""},
              row.note);
  }
  std::string text = table.isEmpty() ? "" : '\n' + table.render();
  if (hidden > 0)
    text +=
        fmt::format("Not listed: the unchanged scaling of {}.\n", countOf(hidden, "other measure"));
  return text;
}

/// Each side's commit, and why it did not build if it did not.
std::string revisions(const Comparison& comparison) {
  std::string text;
  for (const record::Subject& subject :
       std::span(comparison.subjects).first(comparison.basis == Basis::Alone ? 1 : 2)) {
    if (subject.depth > 0)
      text += wrap(fmt::format("{} is {:.12} {}", subject.name, subject.commit, subject.title));
    if (!subject.isBuilt())
      text += wrap(fmt::format("{} did not build: {}", subject.name, subject.buildError)) +
              lastLines(subject.buildLog);
  }
  return text;
}

std::string failureDetails(const Comparison& comparison) {
  std::string text;
  for (const Row& row : comparison.rows)
    for (const SubjectFailure& failure : row.failures) {
      text += '\n' + wrap(fmt::format("{}, shard {}, {}: {}", caseText(row), failure.shard,
                                      failure.subject, failure.detail.message));
      text += lastLines(failure.detail.errorTail);
      // An argument's line breaks must stay as they are, or pasting it would run something else.
      text += "  To reproduce:\n    ";
      for (const std::string_view line : split(failure.detail.reproduce, '\n'))
        text += printable(line) + '\n';
    }
  return text;
}

} // namespace

std::string textReport(const Comparison& comparison, bool showAll) {
  std::string text = headline(comparison);
  if (comparison.basis != Basis::Alone)
    text += tally(comparison);
  text += revisions(comparison);
  if (!std::ranges::all_of(comparison.subjects, &record::Subject::isBuilt))
    return text;
  text += caseTable(comparison, showAll) + scalingTable(comparison, showAll) +
          failureDetails(comparison);
  std::vector<std::string> notes = comparison.notes;
  if (std::ranges::count(comparison.rows, Verdict::Inconclusive, &Row::verdict) > 0)
    notes.emplace_back("An inconclusive row's interval is what the samples could not rule out.");
  if (!notes.empty())
    text += '\n';
  for (const std::string& note : notes)
    text += wrap(note);
  return text;
}

} // namespace irfarm::report
