#include "harness/inquire/bisect/inquiry.h"

#include "harness/base/support/error.h"

namespace irfarm::bisect {

Inquiry inquire(std::span<const std::unique_ptr<lab::Lab>> labs, const git::Graph& graph,
                const git::Commit& good, const git::Commit& bad, const Options& options) {
  if (graph.isAncestor(bad.hash, good.hash))
    throw InputError(good.hash == bad.hash ? "--good and --bad are the same commit"
                                           : "--bad is an ancestor of --good; are they swapped?");
  Inquiry inquiry{.good = good, .bad = bad, .isGain = options.sought == stats::Verdict::Improved};
  lab::Lab* chosen = nullptr;
  Targets targets;
  bool isFirst = true;
  for (const std::unique_ptr<lab::Lab>& lab : labs) {
    const lab::Trial ends = lab->compare(good, bad, {});
    auto own = targetsIn(ends.comparison, *ends.run, options.sought);
    const bool isCheaper = !own.empty() && (targets.empty() || own[0].first < targets[0].first);
    if (std::exchange(isFirst, false) || isCheaper ||
        (targets.empty() && ends.comparison.verdict() < inquiry.ends.verdict()))
      inquiry.ends = ends.comparison;
    if (!own.empty())
      inquiry.otherVariants.push_back(lab->variant());
    if (isCheaper) {
      targets = std::move(own);
      chosen = lab.get();
    }
  }
  if (chosen) {
    std::set<std::string> workloads;
    std::erase_if(targets, [&](const auto& each) {
      return !workloads.insert(each.second.row().workload).second;
    });
    inquiry.bisection = bisectFirst(*chosen, graph, good, bad, targets, options);
    std::erase(inquiry.otherVariants, chosen->variant());
  }
  for (const auto& [cost, target] : targets)
    inquiry.others.push_back(target.row().workload);

  return inquiry;
}

} // namespace irfarm::bisect
