#include "harness/base/stats/tuning.h"
#include "harness/report/causes.h"
#include "harness/report/columns.h"
#include "harness/report/groups.h"
#include "harness/report/json_parts.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"
#include "harness/report/wording.h"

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

Json revisionOf(const model::Subject& subject) {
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
          {"metric", row.series->metric->name},
          {"base_exponent", orNull(row.baseExponent)},
          {"head_exponent", orNull(row.headExponent)},
          {"interval", intervalOf(row.rise, std::identity())},
          {"superlinear", row.superlinear},
          {"verdict", stats::verdictName(row.verdict)},
          {"note", orNull(row.note)},
          {"causes", causesJson(row.explanation)}};
}

Json findingsOf(const Comparison& comparison) {
  Json list = Json::array();
  for (const Row* total : leadingTotals(comparison))
    if (stats::isChange(*total->verdict))
      list.push_back(
          {{"verdict", stats::verdictName(*total->verdict)},
           {"workload", orNull(total->workload)},
           {"phase", total->series->phase},
           {"metric", total->series->metric->name},
           {"summary", rowText(*total) + '.'},
           {"causes", causesJson(total->explanation)},
           {"reproduce",
            orNull(reproduceCommand(comparison, {.workload = total->workload, .lead = total}))}});
  for (const Group& group : groupFindings(comparison))
    if (group.verdict != stats::Verdict::Unchanged && group.verdict != stats::Verdict::Inconclusive)
      list.push_back({{"verdict", stats::verdictName(group.verdict)},
                      {"workload", group.workload},
                      {"phase", group.series->phase},
                      {"metric", group.series->metric->name},
                      {"summary", groupText(group)},
                      {"causes", causesJson(explanationOf(group))},
                      {"reproduce", orNull(reproduceCommand(comparison, group))}});
  return list;
}

using report::toJson;

template <class Item>
Json listOf(const std::vector<Item>& items) {
  return report::listOf(items, [](const Item& item) { return toJson(item); });
}

} // namespace

Json ratioOf(const std::optional<stats::Estimate>& logRatio) {
  return logRatio ? Json(std::exp(logRatio->value)) : Json();
}

Json ratioIntervalOf(const std::optional<stats::Estimate>& logRatio) {
  return intervalOf(logRatio, [](double bound) { return std::exp(bound); });
}

Json toJson(const Row& row) {
  Json json;
  for (const Column& column : columns())
    json[column.key] = column.value(row);
  return json;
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
          {"totals", listOf(comparison.totals)},
          {"cases", listOf(comparison.rows)},
          {"scaling", listOf(comparison.scaling)},
          {"unjudged", listOf(comparison.unjudged)},
          {"flakes", listOf(comparison.flakes)},
          {"doubts", comparison.doubts},
          {"acknowledged", listOf(comparison.acknowledged)},
          {"notes", comparison.notes}};
}

std::string jsonReport(std::span<const Comparison> comparisons) {
  Json json = toJson(*std::ranges::min_element(comparisons, {}, &Comparison::verdict));
  if (comparisons.size() > 1)
    json["comparisons"] =
        report::listOf(comparisons, [](const Comparison& each) { return toJson(each); });
  return toText(json);
}

std::string toText(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace irfarm::report
