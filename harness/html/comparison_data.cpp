#include "harness/html/comparison_parts.h"
#include "harness/html/data.h"
#include "harness/judge/case_findings.h"
#include "harness/judge/threshold.h"
#include "harness/record/fields.h"
#include "harness/report/wording.h"

#include <cmath>

namespace irfarm::html {

using namespace judge;
using namespace report;
using record::Mode;
using record::Step;

namespace {

bool isSameSeries(const record::Series& left, const record::Series& right) {
  return left.phase == right.phase && left.metric == right.metric && left.unit == right.unit;
}

/// Finds the samples behind rows. It keeps those of one case, since a case's rows are adjacent.
class Sources {
public:
  explicit Sources(const std::array<Party, 2>& parties) : matchup(parties[Base], parties[Head]) {
    for (const Side side : {Base, Head}) {
      const record::Run& run = parties[side].run();
      for (std::uint32_t index = 0; index < run.cases.size(); ++index) {
        const record::Case& item = run.cases[index];
        const std::string& workload = run.workloadOf(item).name;
        (item.startup ? startups[workload] : cases[{workload, item.size, item.file}])[side] = index;
      }
    }
  }

  /// Adds each side's value in each round that the row rests on, and the row's step.
  void addRounds(const Row& row, Json& json) {
    // It may be from an older run.
    const auto found = cases.find({row.workload, row.size, row.file});
    if (found == cases.end() || !found->second[Base] || !found->second[Head] || row.samples == 0)
      return;
    const CasePair& pair = found->second;
    if (&pair != std::exchange(current, &pair))
      observe(pair);
    std::array values{Json::array(), Json::array()};
    for (const Observed& each : observed) {
      if (!isSameSeries(*each.all.series, *row.series))
        continue;
      json["step"] = each.step;
      for (const Mode mode : {Mode::Duet, Mode::Interleaved, Mode::Multicore})
        if (row.mode.value_or(mode) == mode)
          for (const auto& round : each.all.in(mode))
            values[each.side].push_back(compact(round[each.column]));
    }
    json["rounds"] = values;
  }

  /// Each side's cost at the minimal size, which the exponents leave out.
  Json startupOf(const ScalingRow& scaling) const {
    const auto found = startups.find(scaling.workload);
    if (found != startups.end() && found->second[Base] && found->second[Head])
      for (const Step step : stepsIn(found->second))
        for (const Row& row : matchup.rowsOf(found->second, step))
          if (row.samples > 0 && isSameSeries(*row.series, *scaling.series))
            return Json::array({compact(row.level[Base]), compact(row.level[Head])});
    return nullptr;
  }

private:
  struct Observed {
    Side side;
    Side column; ///< Of its rounds, the one that holds `side`.
    Step step;
    Observations all;
  };

  std::vector<Step> stepsIn(const CasePair& pair) const {
    const record::Run& run = matchup.parties[Head].run();
    return stepsOf(run.workloadOf(run.cases[*pair[Head]]));
  }

  void observe(const CasePair& pair) {
    observed.clear();
    for (const Step step : stepsIn(pair))
      for (const Side side : {Base, Head}) {
        if (side == Base && matchup.basis == Basis::Alone)
          continue;
        const auto [track, column] = matchup.trackOf(side, pair, step);
        for (Observations& each : matchup.parties[side].evidence->observe(track))
          observed.push_back({side, column, step, std::move(each)});
      }
  }

  Matchup matchup;
  std::map<std::tuple<std::string, std::uint64_t, std::string>, CasePair> cases;
  std::map<std::string, CasePair> startups;
  const CasePair* current = nullptr;
  std::vector<Observed> observed;
};

Json rowOf(const Row& row, Basis basis) {
  Json json{{"verdict", row.verdict ? verdictText(*row.verdict, basis) : "unjudged"},
            {"workload", row.workload},
            {"size", row.size},
            {"name", caseText(row)},
            {"measure", seriesText(*row.series)},
            {"unit", row.series->unit},
            {"levels", Json::array({compact(row.level[Base]), compact(row.level[Head])})},
            {"texts", Json::array({levelText(row, Base), levelText(row, Head)})},
            {"log", estimateOf(row.logRatio)},
            {"change", changeText(row.logRatio)},
            {"interval", intervalText(row)},
            {"threshold", compact(thresholdFor(row, row.threshold))},
            {"samples", row.samples}};
  if (isTotal(*row.series))
    json["isTotal"] = true;
  if (row.mode)
    json["mode"] = record::nameOf(*row.mode);
  if (const std::string remark = remarkText(row); !remark.empty())
    json["note"] = remark;
  for (const SubjectFailure& failure : row.failures)
    json["failures"].push_back({{"text", failureText(row, failure)},
                                {"log", failure.detail.errorTail},
                                {"command", failure.detail.reproduce}});
  return json;
}

Json scalingOf(const ScalingRow& row, Basis basis) {
  return {{"verdict", verdictText(row.verdict, basis)},
          {"workload", row.workload},
          {"measure", seriesText(*row.series)},
          {"isTotal", isTotal(*row.series)},
          {"exponents", Json::array({row.baseExponent.value_or(record::absent),
                                     row.headExponent.value_or(record::absent)})},
          {"rise", riseText(row)},
          {"superlinear", row.superlinear},
          {"note", row.note}};
}

} // namespace

std::string dataOf(const Comparison& comparison, std::span<const Group> groups,
                   const Parties& parties) {
  std::optional<Sources> sources;
  Json timelines = Json::array();
  if (parties) {
    sources.emplace(*parties);
    for (const Side side : {Head, Base})
      if (side == Head || comparison.basis == Basis::Unpaired)
        if (Json timeline = timelineOf((*parties)[side].run()); !timeline.is_null())
          timelines.push_back(std::move(timeline));
  }

  Json rows = Json::array();
  for (const std::vector<Row>* list : {&comparison.rows, &comparison.unjudged})
    for (const Row& row : *list) {
      rows.push_back(rowOf(row, comparison.basis));
      if (sources)
        sources->addRounds(row, rows.back());
    }
  Json scaling = Json::array();
  for (const ScalingRow& row : comparison.scaling) {
    scaling.push_back(scalingOf(row, comparison.basis));
    scaling.back()["startup"] = sources ? sources->startupOf(row) : Json();
  }

  // A command measures all the series of its case, so many rows share one.
  Json commands = Json::array();
  std::map<std::string, std::size_t> places;
  const auto placeOf = [&](const Group& group) {
    const auto [place, isNew] =
        places.try_emplace(reproduceCommand(comparison, group), commands.size());
    if (isNew)
      commands.push_back(place->first);
    return place->second;
  };
  for (const Group& group : groups) {
    for (const Row* row : group.rows)
      rows[row - comparison.rows.data()]["command"] =
          placeOf({.workload = group.workload, .lead = row});
    if (group.scaling)
      scaling[group.scaling - comparison.scaling.data()]["command"] = placeOf(group);
  }

  Json json{{"names", Json::array({comparison.base, comparison.head})},
            {"isAlone", comparison.basis == Basis::Alone},
            {"isPaired", comparison.basis == Basis::Paired}};
  json["timelines"] = std::move(timelines);
  json["commands"] = std::move(commands);
  json["scaling"] = std::move(scaling);
  json["rows"] = std::move(rows);
  return scriptText(std::move(json));
}

} // namespace irfarm::html
