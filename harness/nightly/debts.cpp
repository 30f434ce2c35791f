#include "harness/nightly/debts.h"

#include "harness/bisect/suspects.h"
#include "harness/nightly/accounts.h"
#include "harness/plan/selection.h"

#include <fmt/format.h>

namespace irfarm::nightly {

using git::shortHash;
using judge::Comparison;
using judge::Row;
using record::Purpose;
using stats::Verdict;

namespace {

/// Whether the row is broken by its older commit alone.
bool isBasesFault(const Row& row, const Comparison& comparison) {
  if (comparison.basis == judge::Basis::Alone || !comparison.subjects[judge::Head].isBuilt())
    return false;
  return !comparison.subjects[judge::Base].isBuilt() ||
         (!row.failures.empty() && std::ranges::all_of(row.failures, [&](const auto& failure) {
           return failure.subject == comparison.base && failure.status != record::Status::NoInput;
         }));
}

std::string whyBroken(const Row& row) {
  return row.failures.empty()
             ? row.note
             : row.failures.back().subject + " " + row.failures.back().detail.message;
}

bool hasOpenDebt(const Account& account, const std::string& phase) {
  return std::ranges::any_of(
      account.debts, [&](const Debt& debt) { return debt.isOpen() && debt.phase == phase; });
}

} // namespace

bisect::Trials& trialsOf(const Means& means, const std::string& variant) {
  return **std::ranges::find(means.variants, variant, &bisect::Trials::variant);
}

bool isOf(const Row& row, const Case& item) {
  return row.workload == item.workload &&
         plan::caseName(row.workload, row.size, row.file) == item.name();
}

bool looksWorse(const Row& row) {
  return row.verdict == Verdict::Inconclusive && (row.logRatio || row.relativeChange) &&
         judge::verdictAt(row, {row.threshold, stats::tuning::probeLevel}) == Verdict::Regressed;
}

void Collector::add(Questions& all, Question question) const {
  const Debt& range = question.range;
  all[{question.account->variant, range.from, range.isOpen() ? night.head.hash : range.to}]
      .push_back(std::move(question));
}

bool Collector::collect() {
  Questions forward;
  Questions owed;
  for (Account& account : state.accounts) {
    if (!account.isInSuite)
      continue;
    // A case that fails is tried even when that is accepted, to judge it once it is mended.
    std::erase_if(account.debts, [&](const Debt& debt) {
      return !(debt.isOpen() && (debt.isFailure || debt.phase.empty())) &&
             isAcknowledged(account, debt, means.acknowledgements, means.graph);
    });
    if (account.judged != night.head.hash && !hasOpenDebt(account, ""))
      add(forward, {&account, {.from = account.judged}});
    for (const Debt& debt : account.debts)
      add(owed, {&account, debt, true});
  }
  for (Questions* all : {&forward, &owed})
    for (auto& [pair, questions] : *all)
      if (!answer(pair, questions))
        return false;
  narrowGaps();
  for (Account& account : state.accounts)
    if (account.isInSuite)
      account.judged = night.head.hash;
  if (night.last && !baselines.empty())
    night.notes.push_back(
        fmt::format("A first baseline, as no older commit has been seen to work: {}.",
                    fmt::join(baselines, ", ")));
  return true;
}

std::optional<bisect::Trial> Collector::measure(const Pair& pair,
                                                const std::vector<Question>& questions,
                                                Purpose purpose) const {
  const auto& [variant, from, to] = pair;
  bisect::Trials& trials = trialsOf(means, variant);
  bisect::Trials::Request request{purpose};
  for (const Question& question : questions) {
    request.named.push_back(question.account->name());
    request.isFresh |= !question.range.metric.empty();
  }
  const std::optional<git::Commit> first = from.empty() ? std::nullopt : means.graph.find(from);
  const std::optional<git::Commit> last = means.graph.find(to);
  if (!last || (!first && to != night.head.hash))
    return std::nullopt;
  if (!first || from == to) {
    trials.say(fmt::format("measuring {} alone", shortHash(to)));
    return trials.measureAlone(*last, request);
  }
  trials.say(fmt::format("measuring {} against {}", shortHash(to), shortHash(from)));
  return trials.compare(*first, *last, request);
}

bool Collector::answer(const Pair& pair, std::vector<Question>& questions) {
  const auto& [variant, from, to] = pair;
  const bool isAtHead = to == night.head.hash;
  std::optional<bisect::Trial> trial =
      measure(pair, questions, isAtHead ? Purpose::Night : Purpose::Confirm);
  if (!trial)
    return true;
  Comparison& comparison = trial->comparison;
  if (const auto first = means.graph.find(from); first && isAtHead && !night.last)
    night.last = first;
  if (isAtHead && !comparison.subjects[judge::Head].isBuilt()) {
    night.isHeadBuilt = false;
    night.checks.push_back({variant, false, comparison});
    return false;
  }

  std::multimap<std::string, Row*> byCase;
  for (Row& row : comparison.rows)
    byCase.emplace(plan::caseName(row.workload, row.size, row.file), &row);
  std::set<const Row*> asked;
  for (const Question& question : questions) {
    const Debt& range = question.range;
    const auto [first, last] = byCase.equal_range(question.account->name());
    const bool failsWhole =
        std::all_of(first, last, [](const auto& each) { return isBroken(*each.second); });
    std::vector<Row*> rows;
    for (const auto& [name, row] : std::ranges::subrange(first, last))
      // A phase that is owed is judged from where its own debt starts.
      if (failsWhole ||
          (range.phase.empty() ? !isAtHead || !hasOpenDebt(*question.account, row->series->phase)
                               : row->series->phase == range.phase &&
                                     (range.metric.empty() || row->series->metric == range.metric)))
        rows.push_back(row);
    asked.insert(rows.begin(), rows.end());
    settle(question, to, rows, comparison);
    if (isAtHead && range.phase.empty())
      bases[question.account] = from;
  }
  std::vector<Row> kept;
  for (const Row& row : comparison.rows)
    if (asked.contains(&row))
      kept.push_back(row);
  comparison.rows = std::move(kept);
  if (std::ranges::any_of(questions,
                          [](const Question& each) { return !each.range.phase.empty(); }))
    comparison.scaling.clear();
  findings.push_back({&trialsOf(means, variant), *trial, night.checks.size()});
  night.checks.push_back({variant, false, comparison});
  return true;
}

void Collector::settle(const Question& question, const std::string& to, std::span<Row* const> rows,
                       const Comparison& comparison) {
  const Debt& range = question.range;
  Account& account = *question.account;
  if (question.isOwed)
    std::erase_if(account.debts, [&](const Debt& debt) {
      return std::tie(debt.from, debt.to, debt.phase, debt.metric) ==
             std::tie(range.from, range.to, range.phase, range.metric);
    });
  const bool failsWhole = std::ranges::all_of(rows, [](const Row* row) { return isBroken(*row); });
  const bool isAlone = comparison.basis == judge::Basis::Alone;
  const bool isLost = isAlone && !range.from.empty() && range.from != to;
  if (isLost && !failsWhole && !account.isNew)
    owe(question, {range.from, to, range.phase, "",
                   shortHash(range.from) + " is no longer in the repository"});
  else if (isAlone && !failsWhole)
    baselines.insert(account.workload);

  for (Row* row : rows) {
    const std::string& phase = row->series->phase;
    if (looksWorse(*row))
      owe(question, {range.from, to, phase, row->series->metric, "it probably regressed"});
    // Beside a series that was judged, a failure is a flake.
    if (!isBroken(*row) || std::ranges::any_of(rows, [&](const Row* other) {
          return !isBroken(*other) && other->series->phase == phase && !row->failures.empty();
        }))
      continue;
    const bool isGap = isBasesFault(*row, comparison) || !range.isOpen();
    if (isGap && account.isNew) {
      baselines.insert(account.workload);
      continue;
    }
    Debt debt{range.from, isGap ? to : "", failsWhole ? range.phase : phase, range.metric,
              whyBroken(*row)};
    debt.isFailure = !row->failures.empty();
    debt.hasAlarmed = range.hasAlarmed || row->verdict == Verdict::Regressed;
    if (range.hasAlarmed && row->verdict == Verdict::Regressed)
      row->verdict = Verdict::Failed;
    owe(question, std::move(debt));
    if (failsWhole)
      return;
  }
}

void Collector::owe(const Question& question, Debt debt) {
  // An open debt that becomes a gap is another matter, which no earlier word has accepted.
  const bool goesOn = question.isOwed && debt.to == question.range.to;
  debt.since = goesOn ? question.range.since : night.head.hash;
  debt.date = goesOn ? question.range.date : means.now;
  if (goesOn) {
    debt.culprits = question.range.culprits;
    debt.isNarrowed = question.range.isNarrowed;
  }
  question.account->debts.push_back(std::move(debt));
}

std::optional<git::Commit>
Collector::findOldestMeasurable(const Pair& pair, const std::vector<Question>& questions) const {
  const auto& [variant, from, to] = pair;
  const auto works = [&](const git::Commit& commit) {
    const auto trial = measure({variant, commit.hash, to}, questions, Purpose::Confirm);
    return trial && std::ranges::none_of(trial->comparison.rows, [&](const Row& row) {
             return isBasesFault(row, trial->comparison);
           });
  };
  std::optional<git::Commit> fork = means.graph.mergeBase(from, to);
  if (!fork || fork->hash == to)
    return std::nullopt;
  if (fork->hash != from && works(*fork))
    return fork;
  const std::vector<git::Commit> line = bisect::firstParentsIn(means.graph.between(from, to));
  const auto oldest = std::partition_point(line.begin(), line.end() - 1, std::not_fn(works));
  return oldest == line.end() - 1 ? std::nullopt : std::optional(*oldest);
}

/// Where only the start of a range cannot be measured, the rest of it still can.
void Collector::narrowGaps() {
  Questions gaps;
  for (Account& account : state.accounts)
    for (Debt& debt : account.debts)
      if (account.isInSuite && !debt.isOpen() && debt.metric.empty() &&
          !std::exchange(debt.isNarrowed, true))
        add(gaps, {&account, debt});
  for (auto& [pair, questions] : gaps) {
    const auto& [variant, from, to] = pair;
    const std::optional<git::Commit> oldest = findOldestMeasurable(pair, questions);
    if (!oldest)
      continue;
    for (Question& question : questions) {
      std::vector<Debt>& debts = question.account->debts;
      const auto gap = std::ranges::find_if(debts, [&](const Debt& debt) {
        return debt.from == from && debt.to == to && debt.phase == question.range.phase;
      });
      // From where a rewritten branch parted, nothing of its line is left out.
      if (means.graph.isAncestor(oldest->hash, from))
        debts.erase(gap);
      else
        gap->to = oldest->hash;
      question.range.from = oldest->hash;
    }
    answer({variant, oldest->hash, to}, questions);
  }
}

} // namespace irfarm::nightly
