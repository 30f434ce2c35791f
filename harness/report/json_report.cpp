#include "harness/record/fields.h"
#include "harness/report/report.h"
#include "harness/stats/tuning.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace irfarm::report {

using namespace judge;
using Json = nlohmann::ordered_json;

namespace {

// NaN and the infinities are written as null.

Json orNull(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json orNull(std::optional<double> value) { return value ? Json(*value) : Json(); }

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

Json revisionOf(const record::Subject& subject) {
  if (subject.commit.empty())
    return nullptr;
  return {{"commit", subject.commit}, {"title", subject.title}, {"author", subject.author},
          {"build_error", orNull(subject.buildError)}, {"build_log", orNull(subject.buildLog)}};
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

Json toJson(const Row& row);

template <class Item>
Json toJson(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items)
    list.push_back(toJson(item));
  return list;
}

Json toJson(const Row& row) {
  return {{"workload", row.workload},
          {"size", row.size > 0 ? Json(row.size) : Json()},
          {"file", orNull(row.file)},
          {"phase", row.series->phase},
          {"metric", row.series->metric},
          {"base", row.level[Base]},
          {"head", row.level[Head]},
          {"ratio", row.logRatio ? Json(std::exp(row.logRatio->value)) : Json()},
          {"interval", intervalOf(row.logRatio, [](double bound) { return std::exp(bound); })},
          {"samples", row.samples},
          {"verdict", row.verdict ? Json(stats::verdictName(*row.verdict)) : Json()},
          {"unit", row.series->unit},
          {"better", row.series->higherIsBetter ? "higher" : "lower"},
          {"threshold", row.threshold},
          {"exact", row.exact},
          {"pairing", row.mode ? Json(record::nameOf(*row.mode)) : Json()},
          {"base_is_lower_bound", row.lowerBound[Base]},
          {"head_is_lower_bound", row.lowerBound[Head]},
          {"note", orNull(row.note)},
          {"failures", toJson(row.failures)}};
}

} // namespace

std::string jsonReport(const Comparison& comparison) {
  constexpr std::array bases{"paired", "chained", "unpaired", "alone"};
  const Json json{{"schema", 1},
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
                  {"cases", toJson(comparison.rows)},
                  {"scaling", toJson(comparison.scaling)},
                  {"unjudged", toJson(comparison.unjudged)},
                  {"notes", comparison.notes}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace irfarm::report
