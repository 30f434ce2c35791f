#include "harness/bisect/inquiry.h"

#include "harness/bisect/farm_trials.h"
#include "harness/plan/selection.h"
#include "harness/support/error.h"

namespace irfarm::bisect {

Inquiry inquire(farm::Farm& farm, const git::Commit& good, const git::Commit& bad,
                const Options& options) {
  if (farm.repository().isAncestor(bad.hash, good.hash))
    throw InputError(good.hash == bad.hash ? "--good and --bad are the same commit"
                                           : "--bad is an ancestor of --good; are they swapped?");
  Inquiry inquiry{good, bad};
  std::optional<FarmTrials> chosen;
  Targets targets;
  bool isFirst = true;
  for (const std::string& variant : plan::variantsOf(farm.suite(), farm.selection())) {
    FarmTrials trials(farm, variant, options.isFresh);
    const Trial ends = trials.compare(good, bad, {});
    auto own = targetsIn(ends.comparison, *ends.run);
    const bool isCheaper = !own.empty() && (targets.empty() || own[0].first < targets[0].first);
    if (std::exchange(isFirst, false) || isCheaper ||
        (targets.empty() && ends.comparison.verdict() < inquiry.ends.verdict()))
      inquiry.ends = ends.comparison;
    if (!own.empty())
      inquiry.otherVariants.push_back(variant);
    if (isCheaper) {
      targets = std::move(own);
      chosen.emplace(std::move(trials));
    }
  }
  if (chosen) {
    std::set<std::string> workloads;
    std::erase_if(targets, [&](const auto& each) {
      return !workloads.insert(each.second.row().workload).second;
    });
    inquiry.bisection = bisectFirst(*chosen, farm.repository(), good, bad, targets, options);
    std::erase(inquiry.otherVariants, chosen->variant());
  }
  for (const auto& [cost, target] : targets)
    inquiry.others.push_back(target.row().workload);
  inquiry.builds = farm.buildCount();
  return inquiry;
}

} // namespace irfarm::bisect
