#include "harness/inquire/nightly/range_judge.h"

#include "harness/inquire/bisect/suspects.h"
#include "harness/inquire/nightly/progress.h"

#include <fmt/format.h>

namespace irfarm::nightly {

using git::shortHash;
using judge::Comparison;
using judge::Row;
using model::Purpose;
using stats::Verdict;

namespace {

/// Whether the row is broken by its older commit alone.
bool isBasesFault(const Row& row, const Comparison& comparison) {
  if (comparison.basis == judge::Basis::Alone || !comparison.subjects[judge::Head].isBuilt())
    return false;
  return !comparison.subjects[judge::Base].isBuilt() ||
         (!row.failures.empty() && std::ranges::all_of(row.failures, [&](const auto& failure) {
           return failure.subject == comparison.base && failure.status != model::Status::NoInput;
         }));
}

std::string whyBroken(const Row& row) {
  return row.failures.empty()
             ? row.note
             : row.failures.back().subject + " " + row.failures.back().detail.message;
}

bool hasOpenRange(const CaseProgress& progress, const std::string& phase) {
  return std::ranges::any_of(progress.pendingRanges, [&](const PendingRange& pending) {
    return pending.isOpen() && pending.phase == phase;
  });
}

} // namespace

lab::Lab& labOf(const NightContext& context, const std::string& variant) {
  return **std::ranges::find(context.variants, variant, &lab::Lab::variant);
}

bool isOf(const Row& row, const NightCase& item) {
  return row.workload == item.workload && row.name() == item.name();
}

void RangeJudge::add(Questions& all, Question question) const {
  const PendingRange& range = question.range;
  all[{question.progress->variant, range.from, range.isOpen() ? night.head.hash : range.to}]
      .push_back(std::move(question));
}

bool RangeJudge::collect() {
  Questions forward;
  Questions owed;
  for (CaseProgress& progress : state.caseProgress) {
    if (!progress.isInSuite)
      continue;
    // A case that fails is tried even when that is accepted, to judge it once it is mended.
    std::erase_if(progress.pendingRanges, [&](const PendingRange& pending) {
      return !(pending.isOpen() && (pending.isFailure || pending.phase.empty())) &&
             isAcknowledged(progress, pending, context.acknowledgements, context.graph);
    });
    if (progress.judged != night.head.hash && !hasOpenRange(progress, ""))
      add(forward, {&progress, {.from = progress.judged}});
    for (const PendingRange& pending : progress.pendingRanges)
      add(owed, {&progress, pending, true});
  }
  for (Questions* all : {&forward, &owed})
    for (auto& [pair, questions] : *all)
      if (!answer(pair, questions))
        return false;
  narrowGaps();
  for (CaseProgress& progress : state.caseProgress)
    if (progress.isInSuite)
      progress.judged = night.head.hash;
  if (night.last && !baselines.empty())
    night.notes.push_back(
        fmt::format("A first baseline, as no older commit has been seen to work: {}.",
                    fmt::join(baselines, ", ")));
  return true;
}

std::optional<lab::Trial> RangeJudge::measure(const Pair& pair,
                                              const std::vector<Question>& questions,
                                              Purpose purpose) const {
  const auto& [variant, from, to] = pair;
  lab::Lab& lab = labOf(context, variant);
  lab::Request request{purpose};
  for (const Question& question : questions) {
    request.named.push_back(question.progress->name());
    request.isFresh |= question.range.metric.has_value();
  }
  const std::optional<git::Commit> first = from.empty() ? std::nullopt : context.graph.find(from);
  const std::optional<git::Commit> last = context.graph.find(to);
  if (!last || (!first && to != night.head.hash))
    return std::nullopt;
  if (!first || from == to) {
    lab.say(fmt::format("measuring {} alone", shortHash(to)));
    return lab::trialOf(lab.measure({*last}, request), 0, 0);
  }
  lab.say(fmt::format("measuring {} against {}", shortHash(to), shortHash(from)));
  return lab.compare(*first, *last, request);
}

bool RangeJudge::answer(const Pair& pair, std::vector<Question>& questions) {
  const auto& [variant, from, to] = pair;
  const bool isAtHead = to == night.head.hash;
  std::optional<lab::Trial> trial =
      measure(pair, questions, isAtHead ? Purpose::Night : Purpose::Confirm);
  if (!trial)
    return true;
  Comparison& comparison = trial->comparison;
  if (const auto first = context.graph.find(from); first && isAtHead && !night.last)
    night.last = first;
  if (isAtHead && !comparison.subjects[judge::Head].isBuilt()) {
    night.isHeadBuilt = false;
    night.checks.push_back({variant, false, comparison});
    return false;
  }

  std::multimap<std::string, Row*> byCase;
  for (Row& row : comparison.rows)
    byCase.emplace(row.name(), &row);
  std::set<const Row*> asked;
  for (const Question& question : questions) {
    const PendingRange& range = question.range;
    const auto [first, last] = byCase.equal_range(question.progress->name());
    const bool failsWhole =
        std::all_of(first, last, [](const auto& each) { return isBroken(*each.second); });
    std::vector<Row*> rows;
    for (const auto& [name, row] : std::ranges::subrange(first, last))
      // A phase with a pending range of its own is judged over that range, and not with the rest of
      // its case.
      if (failsWhole ||
          (range.phase.empty() ? !isAtHead || !hasOpenRange(*question.progress, row->series->phase)
                               : row->series->phase == range.phase &&
                                     (!range.metric || row->series->metric == range.metric)))
        rows.push_back(row);
    asked.insert(rows.begin(), rows.end());
    settle(question, to, rows, comparison);
    if (isAtHead && range.phase.empty())
      bases[question.progress] = from;
  }
  std::vector<Row> kept;
  for (const Row& row : comparison.rows)
    if (asked.contains(&row))
      kept.push_back(row);
  comparison.rows = std::move(kept);
  if (std::ranges::any_of(questions,
                          [](const Question& each) { return !each.range.phase.empty(); })) {
    comparison.scaling.clear();
    comparison.totals.clear();
  }
  findings.push_back({&labOf(context, variant), *trial, night.checks.size()});
  night.checks.push_back({variant, false, comparison});
  return true;
}

void RangeJudge::settle(const Question& question, const std::string& to, std::span<Row* const> rows,
                        const Comparison& comparison) {
  const PendingRange& range = question.range;
  CaseProgress& progress = *question.progress;
  if (question.isOwed)
    std::erase_if(progress.pendingRanges, [&](const PendingRange& pending) {
      return std::tie(pending.from, pending.to, pending.phase, pending.metric) ==
             std::tie(range.from, range.to, range.phase, range.metric);
    });
  const bool failsWhole = std::ranges::all_of(rows, [](const Row* row) { return isBroken(*row); });
  const bool isAlone = comparison.basis == judge::Basis::Alone;
  const bool isLost = isAlone && !range.from.empty() && range.from != to;
  if (isLost && !failsWhole && !progress.isNew)
    addPending(question, {range.from, to, range.phase, std::nullopt,
                          shortHash(range.from) + " is no longer in the repository"});
  else if (isAlone && !failsWhole)
    baselines.insert(progress.workload);

  for (Row* row : rows) {
    const std::string& phase = row->series->phase;
    if (row->looksWorse)
      addPending(question, {range.from, to, phase, row->series->metric, "it probably regressed"});
    // A failure is only a flake if the same phase also got a verdict.
    if (!isBroken(*row) || std::ranges::any_of(rows, [&](const Row* other) {
          return !isBroken(*other) && other->series->phase == phase && !row->failures.empty();
        }))
      continue;
    const bool isGap = isBasesFault(*row, comparison) || !range.isOpen();
    if (isGap && progress.isNew) {
      baselines.insert(progress.workload);
      continue;
    }
    PendingRange pending{range.from, isGap ? to : "", failsWhole ? range.phase : phase,
                         range.metric, whyBroken(*row)};
    pending.isFailure = !row->failures.empty();
    pending.hasAlarmed = range.hasAlarmed || row->verdict == Verdict::Regressed;
    if (range.hasAlarmed && row->verdict == Verdict::Regressed)
      row->verdict = Verdict::Failed;
    addPending(question, std::move(pending));
    if (failsWhole)
      return;
  }
}

void RangeJudge::addPending(const Question& question, PendingRange pending) {
  // A range that gets a new end is a new range, so earlier acknowledgements do not cover it.
  const bool goesOn = question.isOwed && pending.to == question.range.to;
  pending.since = goesOn ? question.range.since : night.head.hash;
  pending.date = goesOn ? question.range.date : context.now;
  if (goesOn) {
    pending.culprits = question.range.culprits;
    pending.isNarrowed = question.range.isNarrowed;
  }
  question.progress->pendingRanges.push_back(std::move(pending));
}

std::optional<git::Commit>
RangeJudge::findOldestMeasurable(const Pair& pair, const std::vector<Question>& questions) const {
  const auto& [variant, from, to] = pair;
  const auto works = [&](const git::Commit& commit) {
    const auto trial = measure({variant, commit.hash, to}, questions, Purpose::Confirm);
    return trial && std::ranges::none_of(trial->comparison.rows, [&](const Row& row) {
             return isBasesFault(row, trial->comparison);
           });
  };
  std::optional<git::Commit> fork = context.graph.mergeBase(from, to);
  if (!fork || fork->hash == to)
    return std::nullopt;
  if (fork->hash != from && works(*fork))
    return fork;
  const std::vector<git::Commit> line = bisect::firstParentsIn(context.graph.between(from, to));
  const auto oldest = std::partition_point(line.begin(), line.end() - 1, std::not_fn(works));
  return oldest == line.end() - 1 ? std::nullopt : std::optional(*oldest);
}

/// Where only the start of a range cannot be measured, the rest of it still can.
void RangeJudge::narrowGaps() {
  Questions gaps;
  for (CaseProgress& progress : state.caseProgress)
    for (PendingRange& pending : progress.pendingRanges)
      if (progress.isInSuite && !pending.isOpen() && !pending.metric &&
          !std::exchange(pending.isNarrowed, true))
        add(gaps, {&progress, pending});
  for (auto& [pair, questions] : gaps) {
    const auto& [variant, from, to] = pair;
    const std::optional<git::Commit> oldest = findOldestMeasurable(pair, questions);
    if (!oldest)
      continue;
    for (Question& question : questions) {
      std::vector<PendingRange>& pendingRanges = question.progress->pendingRanges;
      const auto gap = std::ranges::find_if(pendingRanges, [&](const PendingRange& pending) {
        return pending.from == from && pending.to == to && pending.phase == question.range.phase;
      });
      // If the branch was rewritten and its fork can be measured, no commit is left unjudged.
      if (context.graph.isAncestor(oldest->hash, from))
        pendingRanges.erase(gap);
      else
        gap->to = oldest->hash;
      question.range.from = oldest->hash;
    }
    answer({variant, oldest->hash, to}, questions);
  }
}

} // namespace irfarm::nightly
