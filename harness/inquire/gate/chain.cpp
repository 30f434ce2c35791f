#include "harness/inquire/gate/chain.h"

#include "harness/base/stats/tuning.h"
#include "harness/inquire/history/summary.h"

#include <algorithm>
#include <cmath>
#include <deque>

namespace irfarm::gate {

using judge::Base;
using judge::Head;
using judge::Row;

namespace {

/// Cases that a chain lacks look for another, so many times at most.
constexpr int mostSearches = 50;

/// Two commits of one run, in the direction that a chain takes them.
struct Hop : history::StoredPair {
  const std::string& commit(judge::Side side) const {
    return entry->run.subjects[subjects[side]].commit;
  }
  auto operator<=>(const Hop&) const = default;
};

struct CaseRows {
  std::vector<Row> rows; ///< The judged ones.
  std::uint64_t work = 0;
};

class Chains {
public:
  Chains(Lookup& lookup, const std::string& suite, const std::string& variant) : lookup(lookup) {
    for (const store::Entry* entry : lookup.runsWith({}, suite)) {
      std::vector<std::uint32_t> members;
      for (std::uint32_t index = 0; index < entry->run.subjects.size(); ++index)
        if (const model::Subject& subject = entry->run.subjects[index];
            subject.variant == variant && !subject.commit.empty() && subject.isBuilt() &&
            !entry->isJournal())
          members.push_back(index);
      for (const std::uint32_t member : members)
        for (const Hop& link :
             {Hop{{entry, {members.front(), member}}}, Hop{{entry, {member, members.front()}}}})
          if (link.commit(Base) != link.commit(Head))
            links[link.commit(Base)].push_back(link);
    }
  }

  /// The shortest, by newer runs first, without links that are known to lack that case.
  std::vector<Hop> find(const std::string& from, const std::string& to, const CaseKey& item) {
    std::map<std::string, const Hop*> reachedBy{{from, nullptr}};
    for (std::deque queue{from}; !queue.empty() && !reachedBy.contains(to); queue.pop_front())
      for (const Hop& link : links[queue.front()])
        if ((!judged.contains(link) || judged[link].contains(item)) &&
            reachedBy.emplace(link.commit(Head), &link).second)
          queue.push_back(link.commit(Head));
    std::vector<Hop> chain;
    for (auto step = reachedBy.find(to); step != reachedBy.end() && step->second;
         step = reachedBy.find(step->second->commit(Base)))
      chain.push_back(*step->second);
    std::ranges::reverse(chain);
    return chain;
  }

  /// Nothing if some link lacks the case.
  std::vector<const CaseRows*> along(const std::vector<Hop>& chain, const CaseKey& item) {
    std::vector<const CaseRows*> all;
    for (const Hop& link : chain) {
      const std::map<CaseKey, CaseRows>& cases = casesOf(link);
      if (const auto found = cases.find(item); found != cases.end())
        all.push_back(&found->second);
    }
    return all.size() == chain.size() ? all : std::vector<const CaseRows*>();
  }

private:
  const std::map<CaseKey, CaseRows>& casesOf(const Hop& link) {
    const auto [place, isNew] = judged.try_emplace(link);
    std::map<CaseKey, CaseRows>& cases = place->second;
    const auto add = [&](std::size_t, const history::Summary& summary) {
      for (const history::Summary::Value& value : summary.values)
        if (const history::Summary::Part& part = summary.parts[value.part]; !value.fails)
          cases.try_emplace(part.key, CaseRows{.work = part.work})
              .first->second.rows.push_back(
                  {{.series = model::intern(summary.series[value.series]),
                    .level = value.level,
                    .logRatio = value.isRatio ? std::optional(value.change) : std::nullopt,
                    .samples = value.samples,
                    .cores = value.cores,
                    .smallestBytes = value.smallestBytes,
                    .exact = value.exact,
                    .isCovered = value.isCovered},
                   part.key,
                   value.threshold});
    };
    if (isNew)
      history::readSummaries(lookup.results(), std::array<history::StoredPair, 1>{link}, add);
    return cases;
  }
  Lookup& lookup;
  std::map<std::string, std::vector<Hop>> links; ///< By the commit that they start from.
  std::map<Hop, std::map<CaseKey, CaseRows>> judged;
};

/// One series from end to end, if every link has it.
std::optional<Row> joined(const std::vector<const CaseRows*>& chain, const model::Series& series,
                          double level) {
  std::vector<const Row*> rows;
  for (const CaseRows* link : chain) {
    const auto found = std::ranges::find_if(link->rows, [&](const Row& row) {
      return row.series->phase == series.phase && row.series->metric == series.metric;
    });
    if (found == link->rows.end())
      return std::nullopt;
    rows.push_back(&*found);
  }
  Row row = *rows.back();
  row.level[Base] = rows.front()->level[Base];
  row.exact = std::ranges::all_of(rows, &Row::exact);
  std::vector<stats::Term> terms;
  for (const Row* each : rows) {
    row.samples = std::min(row.samples, each->samples);
    if (each->logRatio)
      terms.insert(terms.end(),
                   {{1, *each->logRatio}, {1, stats::known(0, stats::tuning::linkBias)}});
  }
  row.logRatio =
      terms.size() == 2 * rows.size() ? std::optional(stats::weightedSum(terms)) : std::nullopt;
  if (row.logRatio && !row.exact)
    row.level[Base] = row.level[Head] / std::exp(row.logRatio->value);
  judge::decide(row, {row.threshold, level, row.smallestBytes});
  return row;
}

} // namespace

std::map<CaseKey, std::vector<Row>> chainRows(Lookup& lookup, const std::string& suite,
                                              const model::Subject& base,
                                              const model::Subject& head, std::set<CaseKey> cases) {
  std::map<CaseKey, std::vector<Row>> found;
  if (base.commit.empty() || head.commit.empty() || base.variant != head.variant)
    return found;
  const std::size_t caseCount = cases.size();
  Chains chains(lookup, suite, head.variant);
  for (int searches = 0; !cases.empty() && searches < mostSearches;) {
    const std::vector<Hop> chain = chains.find(base.commit, head.commit, *cases.begin());
    if (chain.empty()) {
      cases.erase(cases.begin());
      continue;
    }
    ++searches;
    std::erase_if(cases, [&](const CaseKey& item) {
      const std::vector<const CaseRows*> links = chains.along(chain, item);
      if (links.empty())
        return false;
      if (std::ranges::all_of(
              links, [&](const CaseRows* link) { return link->work == links.front()->work; }))
        for (const Row& last : links.back()->rows)
          if (auto row = joined(links, *last.series,
                                stats::strictLevel(caseCount * links.back()->rows.size(), 1)))
            found[item].push_back(std::move(*row));
      return true;
    });
  }
  return found;
}

} // namespace irfarm::gate
