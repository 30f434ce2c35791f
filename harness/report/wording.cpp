#include "harness/report/wording.h"

#include "harness/base/stats/tuning.h"
#include "harness/base/support/text.h"
#include "harness/report/terminal.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::report {

using namespace judge;
using stats::Verdict;

std::string capitalised(std::string text) {
  return text.replace(0, 1, upperCase(text.substr(0, 1)));
}

std::string verdictText(Verdict verdict) { return std::string(stats::verdictName(verdict)); }

std::string verdictText(Verdict verdict, Basis basis) {
  return basis == Basis::Alone && verdict == Verdict::Unchanged ? "measured" : verdictText(verdict);
}

bool isTotal(const model::Series& series) {
  return series.metric != metrics::memory && model::isTotalPhase(series.phase);
}

std::string seriesText(const model::Series& series) {
  return series.metric == metrics::counter
             ? series.phase
             : fmt::format("{} {}", series.phase, series.metric->name);
}

std::string valueText(const model::Series& series, double value) {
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
  if (ratio >= 100 && ratio < 1e6)
    return fmt::format("{:.0f}×", ratio);
  // In percent, all large gains would read as -100.
  if (ratio >= 1.9995 || ratio < 0.0095)
    return fmt::format("{:.3g}×", ratio);
  const double percent = 100 * (ratio - 1);
  return fmt::format("{:+.1f}%", std::abs(percent) < 0.05 ? 0 : percent);
}

std::string changeText(const std::optional<stats::Estimate>& logRatio) {
  return logRatio ? changeText(logRatio->value) : "";
}

std::string intervalText(const std::optional<stats::Estimate>& logRatio, bool isExact) {
  if (isExact)
    return "exact";
  if (!logRatio || std::isinf(logRatio->error))
    return "";
  const auto [low, high] = logRatio->interval(stats::tuning::ordinaryLevel);
  return changeText(low) + " to " + changeText(high);
}

std::string intervalText(const Row& row) { return intervalText(row.logRatio, row.exact); }

std::string lastLines(const std::string& log) {
  constexpr std::size_t linesShown = 8;
  constexpr std::size_t piecesAtEachEnd = 2;
  constexpr std::string_view margin = "  | ";
  if (log.empty())
    return "";
  std::string text;
  const auto lines = split(trim(log), '\n');
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), linesShown))) {
    std::vector<std::string> pieces = breakLines(line, lineColumns - margin.size());
    if (pieces.size() > 2 * piecesAtEachEnd + 1)
      *pieces.erase(pieces.begin() + piecesAtEachEnd, pieces.end() - piecesAtEachEnd - 1) = "…";
    for (const std::string& piece : pieces)
      text.append(margin).append(piece).push_back('\n');
  }
  return text;
}

std::string rowText(const Row& row) {
  if (!row.failures.empty())
    return row.label() + ": " + row.failures.back().detail.message;
  if (std::isnan(row.level[Base]) && std::isnan(row.level[Head]))
    return row.label() + ": " + row.note;
  std::string text =
      fmt::format("{} of {}: {}{}{}", seriesText(*row.series), row.label(), levelText(row, Base),
                  std::isnan(row.level[Base]) ? "" : " to ", levelText(row, Head));
  if (row.logRatio)
    text += ", " + changeText(row.logRatio->value);
  const std::string interval = intervalText(row);
  return interval.empty() ? text : fmt::format("{} ({})", text, interval);
}

std::string remarkText(const Row& row, const std::string& rest) {
  const std::string remark = row.failures.empty() ? row.note
                                                  : row.failures.back().subject + ": " +
                                                        row.failures.back().detail.message;
  return remark.empty() || rest.empty() ? remark + rest : remark + ". " + rest;
}

std::string failureText(const Row& row, const SubjectFailure& failure) {
  return fmt::format("{}, shard {}, {}: {}", row.label(), failure.shard, failure.subject,
                     failure.detail.message);
}

bool showsGrowth(const ScalingRow& row) { return !row.tooSmall || row.superlinear; }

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
