#include "harness/inquire/nightly/progress.h"

#include "harness/base/support/hash.h"
#include "harness/define/plan/selection.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace irfarm::nightly {
namespace {

/// The progress records of one state, to be looked up by case.
class Index {
public:
  explicit Index(const State& state) {
    for (const CaseProgress& progress : state.caseProgress) {
      byName.emplace(std::pair(progress.variant, progress.name()), &progress);
      byWork.emplace(progress.work, &progress);
    }
  }

  /// Matches by name, which survives an edited command, or else by work, which survives a rename. A
  /// wrong match does no harm, since each night measures both commits anew.
  const CaseProgress* find(const NightCase& item) const {
    for (const std::string& name : {item.name(), item.workload + "/"})
      if (const auto named = byName.find({item.variant, name});
          named != byName.end() && (named->second->isInSuite || !byWork.contains(item.work)))
        return named->second;
    const auto [first, last] = byWork.equal_range(item.work);
    const CaseProgress* found = nullptr;
    for (const auto& [work, progress] : std::ranges::subrange(first, last))
      found = !found || progress->isInSuite ? progress : found;
    return found;
  }

private:
  std::map<std::pair<std::string, std::string>, const CaseProgress*> byName;
  std::multimap<std::uint64_t, const CaseProgress*> byWork;
};

/// As much of another branch's progress record as holds for the line of `head`.
std::optional<CaseProgress> carriedOver(CaseProgress progress, const git::Graph& graph,
                                        const std::string& head) {
  const auto onLine = [&](const std::string& commit) {
    return commit.empty() ? "" : graph.mergeBase(commit, head).value_or(git::Commit()).hash;
  };
  progress.judged = onLine(progress.judged);
  if (progress.judged.empty())
    return std::nullopt;
  progress.anchor = onLine(progress.anchor);
  for (PendingRange& pending : progress.pendingRanges) {
    pending.from = onLine(pending.from);
    pending.to = onLine(pending.to);
  }
  std::erase_if(progress.pendingRanges, [&](const PendingRange& pending) {
    return pending.from == (pending.isOpen() ? progress.judged : pending.to);
  });
  return progress;
}

} // namespace

std::vector<NightCase> casesOf(const suite::Suite& suite, const plan::Selection& selection) {
  std::vector<NightCase> cases;
  for (const std::string& variant : plan::variantsOf(suite, selection)) {
    plan::Selection own{variant.empty() ? std::vector<std::string>() : std::vector{variant},
                        selection.only};
    const model::Run run =
        plan::makeExperiment(suite, plan::ExperimentSpec{own, {{{.name = "any"}, "/any-prefix"}}})
            .run;
    for (const model::Case& item : run.cases) {
      if (item.startup)
        continue;
      const model::Workload& workload = run.workloadOf(item);
      NightCase& added =
          cases.emplace_back(NightCase{variant, workload.name, run.keyOf(item).part()});
      added.work = hashBytes(fmt::format("{}\n{}\n{}\n{} {}", workload.input, workload.command,
                                         added.label, item.shards, run.subjects.front().settings));
    }
  }
  return cases;
}

State progressFor(std::span<const NightCase> cases, State own, std::span<const State> others,
                  const git::Graph& graph, const std::string& head) {
  const Index ownIndex(own);
  const std::vector<Index> indices(others.begin(), others.end());
  const auto isLater = [&](const std::string& one, const std::string& other) {
    return other.empty() || (one != other && graph.isAncestor(other, one));
  };

  State state{.head = own.head, .nights = own.nights};
  std::set<const CaseProgress*> taken;
  for (const NightCase& item : cases) {
    const CaseProgress* found = ownIndex.find(item);
    taken.insert(found);
    CaseProgress progress = found ? *found : CaseProgress();
    for (const Index& index : found ? std::span<const Index>() : indices)
      if (const CaseProgress* theirs = index.find(item))
        if (auto carried = carriedOver(*theirs, graph, head);
            carried && isLater(carried->judged, progress.judged))
          progress = std::move(*carried);
    static_cast<NightCase&>(progress) = item;
    progress.isInSuite = true;
    state.caseProgress.push_back(std::move(progress));
  }

  // A case without a progress record may still be an old one, renamed and edited at once. So it
  // starts where the cases that have just gone left off.
  std::string start = own.head;
  for (const State& other : own.head.empty() ? others : std::span<const State>())
    if (const auto common = graph.mergeBase(other.head, head);
        common && isLater(common->hash, start))
      start = common->hash;
  bool hasLostAny = false;
  for (CaseProgress& progress : own.caseProgress) {
    if (taken.contains(&progress))
      continue;
    hasLostAny |= progress.isInSuite;
    for (const PendingRange& pending : progress.pendingRanges)
      if (progress.isInSuite && !pending.from.empty() && isLater(start, pending.from))
        start = pending.from;
    progress.isInSuite = false;
    state.caseProgress.push_back(progress);
  }
  for (CaseProgress& progress : state.caseProgress)
    if (progress.isInSuite && progress.judged.empty()) {
      progress.judged = start == head ? "" : start;
      progress.isNew = !hasLostAny;
    }
  return state;
}

bool isAcknowledged(const CaseProgress& progress, const PendingRange& pending,
                    std::span<const history::Acknowledgement> acknowledgements,
                    const git::Graph& graph) {
  const std::string& end = pending.isOpen() ? pending.since : pending.to;
  std::set<std::string> culprits(pending.culprits.begin(), pending.culprits.end());
  for (const history::Acknowledgement& item : acknowledgements) {
    if (!progress.key().matches(item.only))
      continue;
    std::erase_if(culprits, [&](const std::string& each) { return item.includes(graph, each); });
    // Acknowledging one commit accepts a whole range only if that was done after the range was
    // first reported.
    if (item.from.empty()
            ? item.date > pending.date && (item.commit == pending.from || item.commit == end)
            : item.includes(graph, end) && (pending.from.empty() || item.from == pending.from ||
                                            graph.isAncestor(item.from, pending.from)))
      return true;
  }
  return !pending.culprits.empty() && culprits.empty();
}

bool isSettled(const State& state, const std::string& head,
               std::span<const history::Acknowledgement> acknowledgements,
               const git::Graph& graph) {
  return std::ranges::all_of(state.caseProgress, [&](const CaseProgress& progress) {
    return !progress.isInSuite ||
           (progress.judged == head &&
            std::ranges::all_of(progress.pendingRanges, [&](const PendingRange& pending) {
              return isAcknowledged(progress, pending, acknowledgements, graph);
            }));
  });
}

} // namespace irfarm::nightly
