#include "harness/inquire/history/links.h"

#include <algorithm>
#include <unordered_map>

namespace irfarm::history {
namespace {

using model::CaseKey;

/// Nothing if the value says nothing that a history can use.
std::optional<Link> linkOf(const PlacedPair& pair, const Summary& summary,
                           const Summary::Value& value) {
  Link link{.run = &pair.entry->run.header,
            .from = pair.points[0],
            .to = pair.points[1],
            .work = summary.parts[value.part].work,
            .machine = summary.machine,
            .verdict = value.verdict,
            .isDirect = summary.isDirect,
            .fails = value.fails};
  if (link.fails)
    return link;
  link.level = {value.level[link.isPair() ? judge::Base : judge::Head], value.level[judge::Head]};
  link.exact = value.exact;
  link.error = value.change.error;
  link.logRatio = value.isRatio ? value.change.value : model::absent;
  const bool isUsable = std::isfinite(link.level[0] + link.level[1]) &&
                        (!link.isPair() || link.exact || std::isfinite(link.error));
  return isUsable ? std::optional(link) : std::nullopt;
}

/// Gathers links into series, newest run first. A series goes on through a change of its workload's
/// name, and of how its values are marked.
class TrendIndex {
public:
  TrendIndex(std::vector<LinkedTrend>& series, const std::vector<std::string>& only)
      : series(series), only(only) {}

  void add(const PlacedPair& pair, const Summary& summary) {
    std::vector<const model::Series*> measures(summary.series.size());
    std::ranges::transform(summary.series, measures.begin(), model::intern);
    std::vector<Places*> byPart;
    byPart.reserve(summary.parts.size());
    for (const Summary::Part& part : summary.parts)
      byPart.push_back(part.key.matches(only) ? &places[pair.variant][part.key] : nullptr);
    for (const Summary::Value& value : summary.values)
      if (const auto link = byPart[value.part] ? linkOf(pair, summary, value) : std::nullopt) {
        const auto [place, isNew] = byPart[value.part]->try_emplace(measures[value.series]);
        if (const Summary::Part& part = summary.parts[value.part]; isNew)
          place->second =
              placeOf({{part.key, pair.variant, place->first}, value.threshold}, *link, summary);
        series[place->second].links.push_back(*link);
      }
  }

private:
  using Places = std::unordered_map<const model::Series*, std::size_t>;

  /// Of a known series that `unknown` is an older form of, or else of itself.
  std::size_t placeOf(const LinkedTrend& unknown, const Link& link, const Summary& summary) {
    const model::Series& measure = *unknown.measure;
    auto& alike =
        byMeasure[{unknown.variant,
                   {"", unknown.size, unknown.file},
                   {measure.phase, measure.metric, measure.unit, measure.higherIsBetter}}];
    for (const std::size_t place : alike) {
      LinkedTrend& other = series[place];
      const auto isOthers = [&](const Summary::Part& part) {
        return part.key.workload == other.workload;
      };
      if (other.workload != unknown.workload && link.isPair() &&
          other.links.back().work == link.work &&
          other.links.back().run->started > link.run->started &&
          std::ranges::none_of(summary.parts, isOthers))
        other.formerNames.insert(unknown.workload);
      if (other.workload == unknown.workload || other.formerNames.contains(unknown.workload))
        return place;
    }
    alike.push_back(series.size());
    series.push_back(unknown);
    return alike.back();
  }

  std::vector<LinkedTrend>& series;
  const std::vector<std::string>& only;
  std::map<std::string, std::map<CaseKey, Places>> places; ///< By variant first.
  std::map<std::tuple<std::string, CaseKey, model::Series>, std::vector<std::size_t>> byMeasure;
};

} // namespace

Links readLinks(const store::Store& store, std::span<const PlacedPair> pairs,
                const std::vector<std::string>& only) {
  Links links;
  TrendIndex index(links.series, only);
  readSummaries(store, std::vector<StoredPair>(pairs.begin(), pairs.end()),
                [&](std::size_t at, const Summary& summary) {
                  const model::Run& run = pairs[at].entry->run;
                  if (links.suitePath.empty())
                    links.suitePath = run.header.suitePath;
                  for (const model::Machine& machine : run.machines)
                    links.machines[machine.key] =
                        machine.cpu.empty() ? "an unnamed machine" : machine.describe();
                  index.add(pairs[at], summary);
                });
  return links;
}

} // namespace irfarm::history
