#include "harness/record/fields.h"
#include "harness/report/groups.h"
#include "harness/report/json_parts.h"
#include "harness/report/report.h"
#include "harness/stats/tuning.h"

#include <cmath>

namespace irfarm::report {

using namespace judge;

namespace {

template <class Transform>
Json intervalOf(const std::optional<stats::Estimate>& estimate, Transform transform) {
  if (!estimate || std::isinf(estimate->error))
    return nullptr;
  const auto [low, high] = estimate->interval(stats::tuning::ordinaryLevel);
  return {transform(low), transform(high)};
}

Json toJson(const SubjectFailure& failure) {
  return {{"subject", failure.subject},
          {"status", record::nameOf(failure.status)},
          {"shard", failure.shard},
          {"message", failure.detail.message},
          {"stderr", failure.detail.errorTail},
          {"reproduce", failure.detail.reproduce}};
}

Json toJson(const Flake& flake) {
  return {{"case", flake.caseLabel},          {"subject", flake.subject},
          {"failures", flake.failures},       {"executions", flake.executions},
          {"message", flake.last.message},    {"stderr", flake.last.errorTail},
          {"reproduce", flake.last.reproduce}};
}

Json toJson(const Comparison::Accepted& item) {
  return {{"commit", item.commit},
          {"from", orNull(item.from)},
          {"only", orNull(item.only)},
          {"reason", orNull(item.reason)}};
}

Json revisionOf(const record::Subject& subject) {
  if (subject.commit.empty())
    return nullptr;
  return {{"commit", subject.commit},
          {"title", subject.title},
          {"author", subject.author},
          {"build_error", orNull(subject.buildError)},
          {"build_log", orNull(subject.buildLog)}};
}

Json toJson(const ScalingRow& row) {
  return {{"workload", row.workload},
          {"phase", row.series->phase},
          {"metric", row.series->metric},
          {"base_exponent", orNull(row.baseExponent)},
          {"head_exponent", orNull(row.headExponent)},
          {"interval", intervalOf(row.rise, std::identity())},
          {"superlinear", row.superlinear},
          {"verdict", stats::verdictName(row.verdict)},
          {"note", orNull(row.note)}};
}

Json findingsOf(const Comparison& comparison) {
  Json list = Json::array();
  for (const Group& group : groupFindings(comparison))
    if (group.verdict != stats::Verdict::Unchanged && group.verdict != stats::Verdict::Inconclusive)
      list.push_back({{"verdict", stats::verdictName(group.verdict)},
                      {"workload", group.workload},
                      {"phase", group.series->phase},
                      {"metric", group.series->metric},
                      {"summary", groupText(group)},
                      {"reproduce", orNull(reproduceCommand(comparison, group))}});
  return list;
}

using report::toJson;

template <class Item>
Json listOf(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items)
    list.push_back(toJson(item));
  return list;
}

} // namespace

Json ratioOf(const std::optional<stats::Estimate>& logRatio) {
  return logRatio ? Json(std::exp(logRatio->value)) : Json();
}

Json ratioIntervalOf(const std::optional<stats::Estimate>& logRatio) {
  return intervalOf(logRatio, [](double bound) { return std::exp(bound); });
}

Json toJson(const Row& row) {
  return {{"workload", row.workload},
          {"size", row.size > 0 ? Json(row.size) : Json()},
          {"file", orNull(row.file)},
          {"phase", row.series->phase},
          {"metric", row.series->metric},
          {"base", row.level[Base]},
          {"head", row.level[Head]},
          {"ratio", ratioOf(row.logRatio)},
          {"interval", ratioIntervalOf(row.logRatio)},
          {"samples", row.samples},
          {"verdict", row.verdict ? Json(stats::verdictName(*row.verdict)) : Json()},
          {"unit", row.series->unit},
          {"better", !row.series->isJudged        ? "neither"
                     : row.series->higherIsBetter ? "higher"
                                                  : "lower"},
          {"threshold", row.threshold},
          {"exact", row.exact},
          {"pairing", row.mode ? Json(record::nameOf(*row.mode)) : Json()},
          {"cores", row.cores > 0 ? Json(row.cores) : Json()},
          {"base_is_lower_bound", row.lowerBound[Base]},
          {"head_is_lower_bound", row.lowerBound[Head]},
          {"note", orNull(row.note)},
          {"failures", listOf(row.failures)}};
}

Json toJson(const Comparison& comparison) {
  constexpr std::array bases{"paired", "chained", "unpaired", "alone"};
  return {{"schema", 1},
          {"base", comparison.base},
          {"head", comparison.head},
          {"verdict", stats::verdictName(comparison.verdict())},
          {"suite", comparison.suite},
          {"base_run", comparison.runs[Base]},
          {"head_run", comparison.runs[Head]},
          {"base_revision", revisionOf(comparison.subjects[Base])},
          {"head_revision", revisionOf(comparison.subjects[Head])},
          {"basis", bases[static_cast<std::size_t>(comparison.basis)]},
          {"complete", !comparison.incomplete()},
          {"findings", findingsOf(comparison)},
          {"cases", listOf(comparison.rows)},
          {"scaling", listOf(comparison.scaling)},
          {"unjudged", listOf(comparison.unjudged)},
          {"flakes", listOf(comparison.flakes)},
          {"doubts", comparison.doubts},
          {"acknowledged", listOf(comparison.acknowledged)},
          {"notes", comparison.notes}};
}

std::string jsonReport(const Comparison& comparison) { return toText(toJson(comparison)); }

std::string toText(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace irfarm::report
