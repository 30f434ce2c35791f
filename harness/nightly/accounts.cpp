#include "harness/nightly/accounts.h"

#include "harness/plan/selection.h"
#include "harness/support/hash.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace irfarm::nightly {
namespace {

/// The accounts of one state, to be looked up by case.
class Index {
public:
  explicit Index(const State& state) {
    for (const Account& account : state.accounts) {
      byName.emplace(std::pair(account.variant, account.name()), &account);
      byWork.emplace(account.work, &account);
    }
  }

  /// By its name, which covers an edited command, or else by its work. Each pair measures both
  /// commits anew, so going on from an account is sound whatever has changed.
  const Account* find(const Case& item) const {
    for (const std::string& name : {item.name(), item.workload + "/"})
      if (const auto named = byName.find({item.variant, name});
          named != byName.end() && (named->second->isInSuite || !byWork.contains(item.work)))
        return named->second;
    const auto [first, last] = byWork.equal_range(item.work);
    const Account* found = nullptr;
    for (const auto& [work, account] : std::ranges::subrange(first, last))
      found = !found || account->isInSuite ? account : found;
    return found;
  }

private:
  std::map<std::pair<std::string, std::string>, const Account*> byName;
  std::multimap<std::uint64_t, const Account*> byWork;
};

/// As much of another branch's account as holds for the line of `head`.
std::optional<Account> carriedOver(Account account, const git::Graph& graph,
                                   const std::string& head) {
  const auto onLine = [&](const std::string& commit) {
    return commit.empty() ? "" : graph.mergeBase(commit, head).value_or(git::Commit()).hash;
  };
  account.judged = onLine(account.judged);
  if (account.judged.empty())
    return std::nullopt;
  account.anchor = onLine(account.anchor);
  for (Debt& debt : account.debts) {
    debt.from = onLine(debt.from);
    debt.to = onLine(debt.to);
  }
  std::erase_if(account.debts, [&](const Debt& debt) {
    return debt.from == (debt.isOpen() ? account.judged : debt.to);
  });
  return account;
}

} // namespace

std::vector<Case> casesOf(const suite::Suite& suite, const plan::Selection& selection) {
  std::vector<Case> cases;
  for (const std::string& variant : plan::variantsOf(suite, selection)) {
    plan::Selection own{variant.empty() ? std::vector<std::string>() : std::vector{variant},
                        selection.only};
    const record::Run run =
        plan::makePlan(suite, plan::Recipe{own, {{{.name = "any"}, "/any-prefix"}}}).run;
    for (const record::Case& item : run.cases) {
      if (item.startup)
        continue;
      const record::Workload& workload = run.workloadOf(item);
      Case& added = cases.emplace_back(
          Case{variant, workload.name, item.size > 0 ? std::to_string(item.size) : item.file});
      added.work = hashBytes(fmt::format("{}\n{}\n{}\n{} {}", workload.input, workload.command,
                                         added.label, item.shards, run.subjects.front().settings));
    }
  }
  return cases;
}

State openAccounts(std::span<const Case> cases, State own, std::span<const State> others,
                   const git::Graph& graph, const std::string& head) {
  const Index ownIndex(own);
  const std::vector<Index> indices(others.begin(), others.end());
  const auto isLater = [&](const std::string& one, const std::string& other) {
    return other.empty() || (one != other && graph.isAncestor(other, one));
  };

  State state{own.head};
  std::set<const Account*> taken;
  for (const Case& item : cases) {
    const Account* found = ownIndex.find(item);
    taken.insert(found);
    Account account = found ? *found : Account();
    for (const Index& index : found ? std::span<const Index>() : indices)
      if (const Account* theirs = index.find(item))
        if (auto carried = carriedOver(*theirs, graph, head);
            carried && isLater(carried->judged, account.judged))
          account = std::move(*carried);
    static_cast<Case&>(account) = item;
    account.isInSuite = true;
    state.accounts.push_back(std::move(account));
  }

  // A case without an account may still be an old one, renamed and edited at once. So it starts
  // where the cases that have just gone left off.
  std::string start = own.head;
  for (const State& other : own.head.empty() ? others : std::span<const State>())
    if (const auto common = graph.mergeBase(other.head, head);
        common && isLater(common->hash, start))
      start = common->hash;
  bool hasLostAny = false;
  for (Account& account : own.accounts) {
    if (taken.contains(&account))
      continue;
    hasLostAny |= account.isInSuite;
    for (const Debt& debt : account.debts)
      if (account.isInSuite && !debt.from.empty() && isLater(start, debt.from))
        start = debt.from;
    account.isInSuite = false;
    state.accounts.push_back(account);
  }
  for (Account& account : state.accounts)
    if (account.isInSuite && account.judged.empty()) {
      account.judged = start == head ? "" : start;
      account.isNew = !hasLostAny;
    }
  return state;
}

bool isAcknowledged(const Account& account, const Debt& debt,
                    std::span<const history::Acknowledgement> acknowledgements,
                    const git::Graph& graph) {
  const std::string& end = debt.isOpen() ? debt.since : debt.to;
  std::set<std::string> culprits(debt.culprits.begin(), debt.culprits.end());
  for (const history::Acknowledgement& item : acknowledgements) {
    if (!history::selects(item.only, account.workload, account.label))
      continue;
    std::erase_if(culprits, [&](const std::string& each) { return item.includes(graph, each); });
    // One commit stands for the debt only if it was named once the debt could be seen.
    if (item.from.empty()
            ? item.date > debt.date && (item.commit == debt.from || item.commit == end)
            : item.includes(graph, end) && (debt.from.empty() || item.from == debt.from ||
                                            graph.isAncestor(item.from, debt.from)))
      return true;
  }
  return !debt.culprits.empty() && culprits.empty();
}

bool isSettled(const State& state, const std::string& head,
               std::span<const history::Acknowledgement> acknowledgements,
               const git::Graph& graph) {
  return std::ranges::all_of(state.accounts, [&](const Account& account) {
    return !account.isInSuite ||
           (account.judged == head && std::ranges::all_of(account.debts, [&](const Debt& debt) {
              return isAcknowledged(account, debt, acknowledgements, graph);
            }));
  });
}

} // namespace irfarm::nightly
