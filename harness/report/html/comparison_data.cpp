#include "harness/judge/case_findings.h"
#include "harness/judge/threshold.h"
#include "harness/model/fields.h"
#include "harness/report/causes.h"
#include "harness/report/columns.h"
#include "harness/report/html/comparison_parts.h"
#include "harness/report/html/data.h"
#include "harness/report/wording.h"

namespace irfarm::html {

using namespace judge;
using namespace report;
using model::Mode;
using model::Step;

namespace {

/// Finds the samples behind rows. It keeps those of one case, since a case's rows are adjacent.
class Sources {
public:
  explicit Sources(const std::array<MeasuredSubject, 2>& sides)
      : subjectPair(sides[Base], sides[Head]) {
    for (const Side side : {Base, Head}) {
      const model::Run& run = sides[side].run();
      for (std::uint32_t index = 0; index < run.cases.size(); ++index) {
        const model::Case& item = run.cases[index];
        const std::string& workload = run.workloadOf(item).name;
        (item.startup ? startups[workload] : cases[run.keyOf(item)])[side] = index;
      }
    }
  }

  /// Adds each side's value in each round that the row rests on, and the row's step. These are most
  /// of a page, so where the row has a `tick`, each is the number of those above its side's level.
  void addRounds(const Row& row, Json& json) {
    // It may be from an older run.
    const auto found = cases.find(row.key());
    if (found == cases.end() || !found->second[Base] || !found->second[Head] || row.samples == 0)
      return;
    const CasePair& pair = found->second;
    if (&pair != std::exchange(current, &pair))
      observe(pair);
    const bool hasTick = row.series->unit == "s" && row.level[Base] > 0 && row.level[Head] > 0;
    // The fifth digit, which is the last that a page shows.
    const double tick = std::pow(10, std::floor(std::log10(std::ranges::min(row.level))) - 4);
    const auto stored = [&](double value, Side side) {
      return compact(hasTick
                         ? std::round(value / tick - compact(row.level[side]).get<double>() / tick)
                         : value);
    };
    if (hasTick)
      json["tick"] = compact(tick);
    std::array values{Json::array(), Json::array()};
    for (const Observed& each : observed) {
      if (!each.all.series->isSameAs(*row.series))
        continue;
      json["step"] = each.step;
      for (const Mode mode : {Mode::Duet, Mode::Interleaved, Mode::Multicore})
        if (row.mode.value_or(mode) == mode)
          for (const auto& round : each.all.in(mode))
            values[each.side].push_back(stored(round[each.column], each.side));
    }
    json["rounds"] = values;
  }

  /// Each side's cost at the minimal size, which the exponents leave out.
  Json startupOf(const ScalingRow& scaling) const {
    const auto found = startups.find(scaling.workload);
    if (found != startups.end() && found->second[Base] && found->second[Head])
      for (const Step step : stepsIn(found->second))
        for (const Row& row : subjectPair.rowsOf(found->second, step))
          if (row.samples > 0 && row.series->isSameAs(*scaling.series))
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
    const model::Run& run = subjectPair.sides[Head].run();
    return stepsOf(run.workloadOf(run.cases[*pair[Head]]));
  }

  void observe(const CasePair& pair) {
    observed.clear();
    for (const Step step : stepsIn(pair))
      for (const Side side : {Base, Head}) {
        if (side == Base && subjectPair.basis == Basis::Alone)
          continue;
        const auto [track, column] = subjectPair.trackOf(side, pair, step);
        for (Observations& each : subjectPair.sides[side].evidence->observe(track))
          observed.push_back({side, column, step, std::move(each)});
      }
  }

  SubjectPair subjectPair;
  std::map<model::CaseKey, CasePair> cases;
  std::map<std::string, CasePair> startups;
  const CasePair* current = nullptr;
  std::vector<Observed> observed;
};

Json rowOf(const Row& row, Basis basis, const ShownColumns& shown) {
  Json json{{"verdict", row.verdict ? verdictText(*row.verdict, basis) : "unjudged"},
            {"workload", row.workload},
            {"size", row.size},
            {"name", row.label()},
            {"measure", seriesText(*row.series)},
            {"unit", row.series->unit},
            {"levels", Json::array({compact(row.level[Base]), compact(row.level[Head])})},
            {"texts", Json::array({levelText(row, Base), levelText(row, Head)})},
            {"log", estimateOf(row.logRatio)},
            {"cells", shown.cellsOf(row)},
            {"threshold", compact(thresholdFor(row, row.threshold))},
            {"samples", row.samples}};
  if (isTotal(*row.series))
    json["isTotal"] = true;
  if (row.mode)
    json["mode"] = model::nameOf(*row.mode);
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
          {"exponents", Json::array({row.baseExponent.value_or(model::absent),
                                     row.headExponent.value_or(model::absent)})},
          {"rise", riseText(row)},
          {"superlinear", row.superlinear},
          {"note", row.note}};
}

/// Without the frames that would be too narrow to see, even zoomed in.
Json profileOf(const std::string& title, const Explained& explanation) {
  constexpr double leastShare = 0.001;
  const CallTree& tree = *explanation->tree;
  Json names = Json::array();
  Json nodes = Json::array();
  std::map<std::string, std::size_t> namePlaces;
  std::map<std::size_t, std::size_t> places;
  for (std::size_t at = 0; at < tree.nodes.size(); ++at) {
    const CallTree::Node& node = tree.nodes[at];
    if (std::ranges::max(node.inclusive) < leastShare * std::ranges::max(tree.nodes[0].inclusive))
      continue;
    const auto [name, isNew] = namePlaces.try_emplace(node.function.name, names.size());
    if (isNew)
      names.push_back(node.function.name);
    places[at] = nodes.size();
    nodes.push_back({places[node.parent], name->second, compact(node.inclusive[Base]),
                     compact(node.inclusive[Head])});
  }
  return {{"title", title},
          {"sides", Json::array({tree.sides[Base], tree.sides[Head]})},
          {"names", std::move(names)},
          {"nodes", std::move(nodes)},
          {"causes", causesJson(explanation)}};
}

} // namespace

std::string dataOf(const Comparison& comparison, std::span<const Group> groups,
                   const Sides& sides) {
  std::optional<Sources> sources;
  Json timelines = Json::array();
  if (sides) {
    sources.emplace(*sides);
    for (const Side side : {Head, Base})
      if (side == Head || comparison.basis == Basis::Unpaired)
        if (Json timeline = timelineOf((*sides)[side].run()); !timeline.is_null())
          timelines.push_back(std::move(timeline));
  }

  const ShownColumns shown(comparison);
  Json rows = Json::array();
  for (const std::vector<Row>* list : {&comparison.rows, &comparison.unjudged})
    for (const Row& row : *list) {
      rows.push_back(rowOf(row, comparison.basis, shown));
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
  for (std::size_t index = 0; const Column* column : shown.all)
    json["columns"].push_back({{"name", column->key},
                               {"title", shown.headings[index++]},
                               {"isNumber", column->isNumber}});
  json["profiles"] = Json::array();
  for (const auto& [title, explanation] : explanationsIn(comparison, true))
    json["profiles"].push_back(profileOf(title, explanation));
  json["timelines"] = std::move(timelines);
  json["commands"] = std::move(commands);
  json["scaling"] = std::move(scaling);
  json["rows"] = std::move(rows);
  return scriptText(std::move(json));
}

} // namespace irfarm::html
