#include "harness/gate/chain.h"

#include "harness/stats/tuning.h"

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
struct Link {
  const store::Entry* entry;
  std::array<std::uint32_t, 2> subjects;

  const std::string& commit(judge::Side side) const {
    return entry->run.subjects[subjects[side]].commit;
  }
  auto operator<=>(const Link&) const = default;
};

struct Measured {
  std::vector<Row> rows; ///< The judged ones.
  std::uint64_t work = 0;
};

class Chains {
public:
  Chains(Lookup& lookup, const std::string& suite, const std::string& variant) : lookup(lookup) {
    for (const store::Entry* entry : lookup.runsWith({}, suite)) {
      std::vector<std::uint32_t> members;
      for (std::uint32_t index = 0; index < entry->run.subjects.size(); ++index)
        if (const record::Subject& subject = entry->run.subjects[index];
            subject.variant == variant && !subject.commit.empty() && subject.isBuilt() &&
            !entry->isJournal())
          members.push_back(index);
      for (const std::uint32_t member : members)
        for (const Link& link :
             {Link{entry, {members.front(), member}}, Link{entry, {member, members.front()}}})
          if (link.commit(Base) != link.commit(Head))
            links[link.commit(Base)].push_back(link);
    }
  }

  /// The shortest, by newer runs first, without links that are known to lack that case.
  std::vector<Link> find(const std::string& from, const std::string& to, const CaseKey& item) {
    std::map<std::string, const Link*> reachedBy{{from, nullptr}};
    for (std::deque queue{from}; !queue.empty() && !reachedBy.contains(to); queue.pop_front())
      for (const Link& link : links[queue.front()])
        if ((!judged.contains(link) || judged[link].contains(item)) &&
            reachedBy.emplace(link.commit(Head), &link).second)
          queue.push_back(link.commit(Head));
    std::vector<Link> chain;
    for (auto step = reachedBy.find(to); step != reachedBy.end() && step->second;
         step = reachedBy.find(step->second->commit(Base)))
      chain.push_back(*step->second);
    std::ranges::reverse(chain);
    return chain;
  }

  /// Nothing if some link lacks the case.
  std::vector<const Measured*> along(const std::vector<Link>& chain, const CaseKey& item) {
    std::vector<const Measured*> all;
    for (const Link& link : chain) {
      const std::map<CaseKey, Measured>& cases = casesOf(link);
      if (const auto found = cases.find(item); found != cases.end())
        all.push_back(&found->second);
    }
    return all.size() == chain.size() ? all : std::vector<const Measured*>();
  }

private:
  const std::map<CaseKey, Measured>& casesOf(const Link& link) {
    const auto [place, isNew] = judged.try_emplace(link);
    const std::shared_ptr<const Loaded> loaded = isNew ? lookup.load(*link.entry) : nullptr;
    if (!loaded)
      return place->second;
    const record::Run& run = loaded->run;
    for (Row& row : judge::compare({&loaded->evidence, link.subjects[Base]},
                                   {&loaded->evidence, link.subjects[Head]})
                        .rows)
      if (row.failures.empty() && row.verdict != stats::Verdict::Failed &&
          row.verdict != stats::Verdict::Missing)
        place->second[keyOf(row)].rows.push_back(std::move(row));
    for (std::uint32_t index = 0; index < run.cases.size(); ++index) {
      const record::Case& item = run.cases[index];
      if (const auto found = place->second.find({run.workloadOf(item).name, item.size, item.file});
          found != place->second.end())
        found->second.work = loaded->evidence.workOf(
            {index, stepsOf(run.workloadOf(item)).front(), std::ranges::max(link.subjects)});
    }
    return place->second;
  }

  Lookup& lookup;
  std::map<std::string, std::vector<Link>> links; ///< By the commit that they start from.
  std::map<Link, std::map<CaseKey, Measured>> judged;
};

/// One series from end to end, if every link has it.
std::optional<Row> joined(const std::vector<const Measured*>& chain, const record::Series& series,
                          double level) {
  std::vector<const Row*> rows;
  for (const Measured* link : chain) {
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
  row.mode.reset();
  row.note.clear();
  row.verdict.reset();
  row.relativeChange.reset();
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
                                              const record::Subject& base,
                                              const record::Subject& head,
                                              std::set<CaseKey> cases) {
  std::map<CaseKey, std::vector<Row>> found;
  if (base.commit.empty() || head.commit.empty() || base.variant != head.variant)
    return found;
  const std::size_t caseCount = cases.size();
  Chains chains(lookup, suite, head.variant);
  for (int searches = 0; !cases.empty() && searches < mostSearches;) {
    const std::vector<Link> chain = chains.find(base.commit, head.commit, *cases.begin());
    if (chain.empty()) {
      cases.erase(cases.begin());
      continue;
    }
    ++searches;
    std::erase_if(cases, [&](const CaseKey& item) {
      const std::vector<const Measured*> links = chains.along(chain, item);
      if (links.empty())
        return false;
      if (std::ranges::all_of(
              links, [&](const Measured* link) { return link->work == links.front()->work; }))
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
