#include "harness/report/wording.h"

#include "harness/report/terminal.h"
#include "harness/stats/tuning.h"
#include "harness/support/text.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::report {

using namespace judge;
using stats::Verdict;

std::string verdictText(Verdict verdict) { return std::string(stats::verdictName(verdict)); }

std::string caseText(const Row& row) {
  const std::string part = row.size > 0 ? std::to_string(row.size) : row.file;
  return part.empty() ? row.workload : row.workload + " " + part;
}

bool isTotal(const record::Series& series) {
  return series.metric != "memory" && (series.phase == totalPhase(record::Step::Command) ||
                                       series.phase == totalPhase(record::Step::Run));
}

std::string seriesText(const record::Series& series) {
  return series.metric == "counter" ? series.phase : series.phase + " " + series.metric;
}

std::string valueText(const record::Series& series, double value) {
  if (std::isnan(value))
    return "";
  if (series.unit == "s")
    return formatSeconds(value);
  if (series.unit == "B" || series.unit == "bytes")
    return formatBytes(value);
  const bool isWhole = std::abs(value) < 1e9 && value == std::round(value);
  return isWhole ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

std::string levelText(const Row& row, Side side) {
  return (row.lowerBound[side] ? ">" : "") + valueText(*row.series, row.level[side]);
}

std::string changeText(double logRatio) {
  const double ratio = std::exp(logRatio);
  if (ratio >= 2)
    return ratio < 100 || ratio >= 1e6 ? fmt::format("{:.3g}×", ratio)
                                       : fmt::format("{:.0f}×", ratio);
  return fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

std::string intervalText(const Row& row) {
  if (row.exact)
    return "exact";
  if (!row.logRatio || std::isinf(row.logRatio->error))
    return "";
  const auto [low, high] = row.logRatio->interval(stats::tuning::ordinaryLevel);
  return changeText(low) + " to " + changeText(high);
}

std::string lastLines(const std::string& log) {
  constexpr std::size_t errorLinesShown = 8;
  constexpr std::string_view margin = "  | ";
  std::string text;
  const auto lines = split(trim(log), '\n');
  if (!log.empty())
    for (const std::string_view line :
         std::span(lines).last(std::min(lines.size(), errorLinesShown)))
      for (const std::string& piece : breakLines(line, lineColumns - margin.size()))
        text.append(margin).append(piece).push_back('\n');
  return text;
}

std::string rowText(const Row& row) {
  if (!row.failures.empty())
    return caseText(row) + ": " + row.failures.back().detail.message;
  if (std::isnan(row.level[Base]) && std::isnan(row.level[Head]))
    return caseText(row) + ": " + row.note;
  std::string text =
      fmt::format("{} of {}: {}{}{}", seriesText(*row.series), caseText(row), levelText(row, Base),
                  std::isnan(row.level[Base]) ? "" : " to ", levelText(row, Head));
  if (row.logRatio)
    text += ", " + changeText(row.logRatio->value);
  const std::string interval = intervalText(row);
  return interval.empty() ? text : fmt::format("{} ({})", text, interval);
}

std::string remarkText(const Row& row) {
  return row.failures.empty()
             ? row.note
             : row.failures.back().subject + ": " + row.failures.back().detail.message;
}

std::string failureText(const Row& row, const SubjectFailure& failure) {
  return fmt::format("{}, shard {}, {}: {}", caseText(row), failure.shard, failure.subject,
                     failure.detail.message);
}

std::string exponentText(std::optional<double> exponent) {
  return exponent ? fmt::format("n^{:.2f}", *exponent) : "";
}

std::string riseText(const ScalingRow& row) {
  if (!row.rise || std::isinf(row.rise->error))
    return "";
  const auto [low, high] = row.rise->interval(stats::tuning::ordinaryLevel);
  return fmt::format("{:+.2f} to {:+.2f}", low, high);
}

} // namespace irfarm::report
