#include "harness/inquire/history/history.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/inquire/history/lines.h"
#include "harness/lab/git/repository.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <map>
#include <set>

namespace irfarm::history {

using model::Purpose;
using store::Entry;

namespace {

struct SuiteRuns {
  std::vector<Entry> paired;
  std::vector<Entry> unpaired;
};

/// A control compares a commit with itself, and a probe stops sampling before its ratio is precise.
/// Neither belongs in a history.
bool isEvidence(const Entry& entry) {
  const Purpose purpose = entry.run.header.purpose;
  return purpose != Purpose::Control && purpose != Purpose::Probe;
}

/// Each suite whose nights another one went on from, under the newest name. `runs` are newest
/// first.
std::map<std::string, std::string> renamesIn(const std::vector<Entry>& runs) {
  std::map<std::string, std::string> renames;
  std::set<std::string> seen;
  std::map<std::string, std::string> continuedBy; // By commit.
  for (const Entry& entry : runs) {
    const std::string& suite = entry.run.header.suite;
    const std::vector<model::Subject>& subjects = entry.run.subjects;
    if (entry.run.header.purpose != Purpose::Night || subjects.empty())
      continue;
    if (const auto next = continuedBy.find(subjects.back().commit);
        seen.insert(suite).second && next != continuedBy.end())
      renames[suite] = next->second;
    if (subjects.size() > 1)
      continuedBy[subjects.front().commit] = renames.contains(suite) ? renames[suite] : suite;
  }
  return renames;
}

/// Whether there were older runs to drop.
bool keepNewestNights(std::vector<Entry>& runs, const Query& query) {
  std::set<std::string> heads;
  const auto older = std::ranges::find_if(runs, [&](const Entry& entry) {
    if (entry.run.header.purpose == Purpose::Night && entry.run.header.suite == query.suite)
      heads.insert(std::ranges::max(entry.run.subjects, {}, &model::Subject::depth).commit);
    return heads.size() > query.nights;
  });
  const bool hasOlder = older != runs.end();
  runs.erase(older, runs.end());
  return hasOlder;
}

/// The first later point at which most of a regression is gone, if it still is at the last.
std::optional<std::uint32_t> undoingOf(const Change& change, const Trend& series) {
  if (!change.isRegression || change.kind == Kind::Failure)
    return std::nullopt;
  for (const std::vector<Level>& levels : series.stretches) {
    const auto after = std::ranges::lower_bound(levels, change.to, {}, &Level::point);
    if (after == levels.begin() || after == levels.end())
      continue;
    const auto before = std::ranges::upper_bound(levels, change.from, {}, &Level::point);
    const double start = (before == levels.begin() ? before : before - 1)->value;
    const auto isUndone = [&](const Level& level) {
      const double left = (level.value - start) / (after->value - start);
      return left < 0 || (left < 0.25 && std::abs(level.value - start) <= series.threshold * start);
    };
    const auto undone = std::find_if(after + 1, levels.end(), isUndone);
    if (undone != levels.end() && isUndone(levels.back()))
      return undone->point;
  }
  return std::nullopt;
}

void finish(Line& line) {
  for (Change& change : line.changes)
    change.undoneAt = undoingOf(change, line.series[change.series]);
  std::ranges::sort(line.changes, [](const Change& left, const Change& right) {
    return std::tie(right.to, right.from, left.series) < std::tie(left.to, left.from, right.series);
  });
  std::ranges::sort(line.gaps, std::greater(),
                    [](const Gap& gap) { return std::pair(gap.to, gap.workloads.size()); });
}

} // namespace

bool History::alarms() const {
  return std::ranges::any_of(
      lines, [](const Line& line) { return std::ranges::any_of(line.changes, &Change::alarms); });
}

History buildHistory(const store::Store& store, const Query& query) {
  const Acknowledgements acknowledgements(store.path());
  History history{.store = store.path(),
                  .acknowledgements = acknowledgements.all(),
                  .notes = acknowledgements.problems()};
  std::map<std::string, SuiteRuns> suites;
  std::set<std::string> names;
  std::size_t unfinished = 0;
  std::vector<Entry> entries = store.list(store::Extent::Outline);
  const std::map<std::string, std::string> renames = renamesIn(entries);
  if (query.nights > 0 && keepNewestNights(entries, query))
    history.notes.push_back(
        fmt::format("This goes back {} nights. `irfarm history` has them all.", query.nights));
  for (Entry& entry : entries) {
    if (std::string& suite = entry.run.header.suite;
        renames.contains(suite) && suite != query.suite)
      suite = renames.at(suite);
    const model::Run& run = entry.run;
    names.insert(run.header.suite);
    if (!isEvidence(entry) || !(query.suite.empty() || run.header.suite == query.suite))
      continue;
    if (entry.isJournal())
      ++unfinished;
    else if (std::ranges::any_of(run.subjects, [](const auto& each) { return each.depth > 0; }))
      suites[run.header.suite].paired.push_back(std::move(entry));
    else if (run.header.repository.empty())
      suites[run.header.suite].unpaired.push_back(std::move(entry));
  }
  if (!query.suite.empty() && !names.contains(query.suite))
    throw InputError(fmt::format("{} has no suite '{}'{}", history.store, query.suite,
                                 suggest(query.suite, std::vector(names.begin(), names.end()))));
  if (unfinished > 0)
    history.notes.push_back(
        fmt::format("Left out: {}, still going or killed.", countOf(unfinished, "unfinished run")));

  for (const auto& [name, runs] : suites) {
    if (!runs.paired.empty())
      history.lines.push_back(pairedLine(store, runs.paired, query, history.acknowledgements));
    if (!runs.unpaired.empty())
      std::ranges::move(unpairedLines(store, runs.unpaired, query, history.acknowledgements),
                        std::back_inserter(history.lines));
  }
  if (!query.branch.empty() && std::ranges::none_of(history.lines, &Line::isPaired))
    throw InputError(
        fmt::format("--branch needs runs of revisions, and {} has none", history.store));
  if (!query.only.empty()) {
    std::erase_if(history.lines, [](const Line& line) { return line.series.empty(); });
    if (history.lines.empty())
      throw InputError(fmt::format("--only '{}' matches no case in {}",
                                   fmt::join(query.only, "', '"), history.store));
  }
  std::ranges::for_each(history.lines, finish);
  return history;
}

std::vector<Unconfirmed> unconfirmed(const History& history) {
  std::vector<Unconfirmed> pairs;
  for (const Line& line : history.lines)
    for (const Change& change : line.changes) {
      // Creep goes on after the commit at which it was accepted.
      if (!line.isPaired || change.status != Status::Unconfirmed || change.isRemeasured ||
          (change.accepted && change.kind != Kind::Creep))
        continue;
      const Trend& series = line.series[change.series];
      const Unconfirmed wanted{line.points[change.from].commit, line.points[change.to].commit,
                               series.variant};
      auto pair = std::ranges::find_if(pairs, [&](const Unconfirmed& each) {
        return each.base == wanted.base && each.head == wanted.head &&
               each.variant == wanted.variant;
      });
      if (pair == pairs.end())
        pair = pairs.insert(pair, wanted);
      if (std::ranges::count(pair->workloads, series.workload) == 0)
        pair->workloads.push_back(series.workload);
      for (const Change& other : line.changes)
        if (other.isRegression && other.status == Status::Confirmed && other.from < change.to &&
            change.from < other.to && line.series[other.series].variant == series.variant)
          pair->known.insert(line.series[other.series].workload);
    }
  return pairs;
}

std::string pairingCommand(const History& history, const Line& line, std::uint32_t from,
                           std::uint32_t to, const std::string& variant, const std::string& only) {
  const fs::path nearby = fs::path(line.suitePath).lexically_proximate(fs::current_path());
  const bool isNearby = !nearby.native().starts_with("..") && !nearby.native().starts_with('-');
  std::vector<std::string> words{"irfarm", "run", isNearby ? nearby.string() : line.suitePath};
  for (const std::uint32_t point : {from, to})
    words.insert(words.end(), {"--rev", git::shortHash(line.points[point].commit)});
  if (!variant.empty())
    words.insert(words.end(), {"--subject", variant});
  if (!only.empty())
    words.insert(words.end(), {"--only", only});
  if (history.store != "results")
    words.insert(words.end(), {"--store", history.store});
  return shellJoin(words);
}

} // namespace irfarm::history
