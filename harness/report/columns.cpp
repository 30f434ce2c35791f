#include "harness/report/columns.h"

#include "harness/model/fields.h"
#include "harness/report/wording.h"

namespace irfarm::report {
namespace {

using namespace judge;
using R = const Row&;
using C = const Comparison&;

Json failureJson(const SubjectFailure& failure) {
  return {{"subject", failure.subject},
          {"status", model::nameOf(failure.status)},
          {"shard", failure.shard},
          {"message", failure.detail.message},
          {"stderr", failure.detail.errorTail},
          {"reproduce", failure.detail.reproduce}};
}

const auto table = std::to_array<Column>({
    {"verdict",
     [](R row) -> Json { return row.verdict ? Json(stats::verdictName(*row.verdict)) : Json(); },
     [](C) -> std::string { return "verdict"; },
     [](R row, Basis basis) {
       return row.verdict ? verdictText(*row.verdict, basis) : "not judged";
     }},
    {"workload", [](R row) -> Json { return orNull(row.workload); },
     [](C) -> std::string { return "case"; }, [](R row, Basis) { return row.label(); }},
    {"size", [](R row) -> Json { return row.size > 0 ? Json(row.size) : Json(); }},
    {"file", [](R row) -> Json { return orNull(row.isSum() ? "" : row.file); }},
    {"phase", [](R row) -> Json { return row.series->phase; },
     [](C) -> std::string { return "measure"; },
     [](R row, Basis) { return seriesText(*row.series); }},
    {"metric", [](R row) -> Json { return row.series->metric->name; }},
    {"base", [](R row) -> Json { return row.level[Base]; },
     [](C comparison) -> std::string {
       return comparison.basis == Basis::Alone ? "" : comparison.base;
     },
     [](R row, Basis) { return levelText(row, Base); }, true},
    {"head", [](R row) -> Json { return row.level[Head]; },
     [](C comparison) -> std::string { return comparison.head; },
     [](R row, Basis) { return levelText(row, Head); }, true},
    {"ratio", [](R row) -> Json { return ratioOf(row.logRatio); },
     [](C comparison) -> std::string { return comparison.basis == Basis::Alone ? "" : "change"; },
     [](R row, Basis) { return changeText(row.logRatio); }, true},
    {"interval", [](R row) -> Json { return ratioIntervalOf(row.logRatio); },
     [](C comparison) -> std::string {
       return comparison.basis == Basis::Alone ? "" : "95% interval";
     },
     [](R row, Basis) { return intervalText(row); }, true},
    {"samples", [](R row) -> Json { return row.samples; }, [](C) -> std::string { return "n"; },
     [](R row, Basis) { return row.samples > 0 ? std::to_string(row.samples) : ""; }, true},
    {"unit", [](R row) -> Json { return row.series->unit; }},
    {"better", [](R row) -> Json { return row.series->better(); }},
    {"threshold", [](R row) -> Json { return row.threshold; }},
    {"exact", [](R row) -> Json { return row.exact; }},
    {"covered", [](R row) -> Json { return row.isCovered; }},
    {"pairing", [](R row) -> Json { return row.mode ? Json(model::nameOf(*row.mode)) : Json(); }},
    {"cores", [](R row) -> Json { return row.cores > 0 ? Json(row.cores) : Json(); }},
    {"base_is_lower_bound", [](R row) -> Json { return row.lowerBound[Base]; }},
    {"head_is_lower_bound", [](R row) -> Json { return row.lowerBound[Head]; }},
    {"note", [](R row) -> Json { return orNull(row.note); }},
    {"failures", [](R row) -> Json { return listOf(row.failures, failureJson); }},
});

} // namespace

std::span<const Column> columns() { return table; }

ShownColumns::ShownColumns(const Comparison& comparison) : basis(comparison.basis) {
  for (const Column& column : table)
    if (column.heading && !column.heading(comparison).empty()) {
      all.push_back(&column);
      headings.push_back(column.heading(comparison));
    }
}

std::vector<std::string> ShownColumns::cellsOf(const Row& row) const {
  std::vector<std::string> cells(all.size());
  std::ranges::transform(all, cells.begin(),
                         [&](const Column* column) { return column->text(row, basis); });
  return cells;
}

std::vector<std::string> ShownColumns::cellsOf(const ScalingRow& row) const {
  const ScalingRow shown = showsGrowth(row) ? row : ScalingRow();
  std::map<std::string_view, std::string> texts{
      {"verdict", verdictText(row.verdict, basis)},      {"workload", row.workload},
      {"phase", "growth of " + seriesText(*row.series)}, {"base", exponentText(shown.baseExponent)},
      {"head", exponentText(shown.headExponent)},        {"interval", riseText(shown)}};
  std::vector<std::string> cells(all.size());
  std::ranges::transform(all, cells.begin(),
                         [&](const Column* column) { return texts[column->key]; });
  return cells;
}

} // namespace irfarm::report
