#include "harness/judge/causes.h"

#include "harness/judge/profile_difference.h"

#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace irfarm::judge {
namespace {

using namespace model;
using stats::Verdict;
namespace tuning = stats::tuning;

/// Of seconds that come from the profiles themselves, or from two sizes, which are no pair.
constexpr double unpairedError = 0.1;
/// A shorter execution is mostly the start of a process.
constexpr double shortestSeconds = 0.01;

bool isOnDevice(const Series& series) { return series.metric == metrics::device; }
/// Whether a profile can tell anything of it.
bool isTime(const Series& series) { return series.metric->isChoice; }
bool isWholeTime(const Series& series) { return isTime(series) && isTotalPhase(series.phase); }
bool needsCause(const Row& row) {
  return row.verdict == Verdict::Regressed && row.failures.empty() && isTime(*row.series);
}
bool needsCause(const ScalingRow& row) {
  return (row.superlinear || row.verdict == Verdict::Regressed) && isTime(*row.series);
}
double amountOf(const Row& row) { return row.level[Head] - row.level[Base]; }

/// Whether there are samples enough to show any function that holds a third of the change.
bool isClear(const std::array<Profile, 2>& sides, double change) {
  return change / 3 > tuning::settledCauseDeviations * largestError(sides);
}

/// What shares are of. Other functions may have lost time, so that these gained more than the
/// change.
double wholeOf(const std::vector<Gain>& gains, double change) {
  double gained = 0;
  for (const Gain& gain : gains)
    gained += gain.seconds;
  return std::max(change, gained);
}

/// Through the node of that function that gained most, apart from what `earlier` causes explain.
std::vector<std::string> pathOf(const CallTree& tree, const std::string& function,
                                std::span<const Cause> earlier) {
  std::vector<double> gains(tree.nodes.size());
  for (std::size_t at = tree.nodes.size(); at-- > 1;) {
    const CallTree::Node& node = tree.nodes[at];
    gains[at] = std::ranges::count(earlier, node.function.name, &Cause::function) > 0
                    ? 0
                    : gains[at] + node.own[Head] - node.own[Base];
    gains[node.parent] += gains[at];
  }
  const auto gainOf = [&](std::size_t at) { return gains[at]; };
  std::optional<std::size_t> own;
  std::vector<std::size_t> hottestCallee(tree.nodes.size());
  for (std::size_t at = 1; at < tree.nodes.size(); ++at) {
    if (tree.nodes[at].function.name == function && (!own || gainOf(at) > gainOf(*own)))
      own = at;
    if (std::size_t& callee = hottestCallee[tree.nodes[at].parent];
        callee == 0 || gainOf(at) > gainOf(callee))
      callee = at;
  }
  std::size_t last = own.value_or(0);
  while (hottestCallee[last] != 0 && gainOf(hottestCallee[last]) > gainOf(last) / 4)
    last = hottestCallee[last];

  std::vector<const Function*> functions;
  for (; last != 0; last = tree.nodes[last].parent)
    functions.push_back(&tree.nodes[last].function);
  std::vector<std::string> path;
  for (const Function* each : std::views::reverse(functions))
    if (each->kind == FunctionKind::Own || (!path.empty() && !each->name.starts_with('[')))
      path.push_back(each->name);
  return path;
}

/// Finds a comparison's cases, and their totals, in the run that measured it.
class Cases {
public:
  Cases(const Comparison& comparison, const MeasuredSubject& head)
      : run(head.run()), head(head.subject) {
    for (const Case& item : run.cases)
      if (!item.startup)
        places.emplace(run.keyOf(item), &item - run.cases.data());
    for (const Row& row : comparison.rows)
      // Only the bundled runtime lists its kernels.
      if (isWholeTime(*row.series) && !isBroken(row) &&
          (!isOnDevice(*row.series) || row.step == Step::Run))
        totals.try_emplace({row.key(), row.step, isOnDevice(*row.series)}, &row);
  }

  Track trackOf(const CaseKey& key, Step step) const { return {places.at(key), step, head}; }

  /// On the clock that `of` has. Null where the command picks its own amount of work, or failed.
  const Row* totalOf(const CaseKey& key, const auto& of) const {
    const auto found = totals.find({key, of.step, isOnDevice(*of.series)});
    return found == totals.end() ? nullptr : found->second;
  }

  const Run& run;
  std::uint32_t head;

private:
  std::map<CaseKey, std::uint32_t> places;
  std::map<std::tuple<CaseKey, Step, bool>, const Row*> totals;
};

class Explainer {
public:
  Explainer(const Comparison& comparison, const MeasuredSubject& head)
      : comparison(comparison), cases(comparison, head), profiles(head.run().profiles) {
    for (const StackCount& count : profiles.counts)
      profiled.emplace(count.track(), count.isKernel);
  }

  std::shared_ptr<const Explanation> of(const Row& row) {
    const Row* total = cases.totalOf(row.key(), row);
    if (!total || !total->logRatio || (&row != total && !needsCause(row)) ||
        !profiled.contains({cases.trackOf(row.key(), row.step), isOnDevice(*row.series)}))
      return nullptr;
    const std::array sides = pairOf(*total);
    std::shared_ptr<const CallTree>& tree = trees[total];
    if (!tree)
      tree = labelled(treeOf(profiles, sides), row, {comparison.base, comparison.head});

    // A small change in one file may be its part in a regression of the total.
    const bool isSlower = needsCause(row) || row.logRatio->interval(tuning::ordinaryLevel).low >
                                                 std::log1p(row.threshold) / 4;
    const bool isOwnAmount =
        row.series->unit == "s" && (&row != total || row.series->metric == metrics::wall);
    const double change = isOwnAmount ? amountOf(row) : sides[Head].seconds - sides[Base].seconds;
    std::vector<Gain> gains =
        isSlower ? findGains(profiles, sides, change, errorOf(*total)) : std::vector<Gain>();
    // What gained far more than a phase did lies in another.
    if (!isTotalPhase(row.series->phase))
      std::erase_if(gains, [&](const Gain& gain) { return gain.seconds > 1.5 * change; });
    Explanation explanation = explain(gains, change, tree, *total);
    explanation.isSettled |=
        !isSlower || isClear(sides, change) || (&row != total && needsCause(*total));
    return std::make_shared<const Explanation>(std::move(explanation));
  }

  /// Compares the top size with what linear growth would have made of the one below it.
  std::shared_ptr<const Explanation> of(const ScalingRow& row) const {
    if (!needsCause(row))
      return nullptr;
    const Row* small = cases.totalOf({row.workload, row.topSizes[0]}, row);
    const Row* large = cases.totalOf({row.workload, row.topSizes[1]}, row);
    if (!small || !large)
      return nullptr;
    std::array sides{headOf(*small), headOf(*large)};
    if (sides[Base].counts.empty() || sides[Head].counts.empty())
      return nullptr;
    sides[Base].seconds *= static_cast<double>(large->size) / static_cast<double>(small->size);
    const auto tree = labelled(
        treeOf(profiles, sides), *large,
        {fmt::format("{} if linear from {}", comparison.head, small->size), comparison.head});
    const double change = sides[Head].seconds - sides[Base].seconds;
    Explanation explanation =
        explain(findGains(profiles, sides, change, unpairedError), change, tree, *large);
    explanation.isSettled |=
        !isTotalPhase(row.series->phase) || change <= 0 || isClear(sides, change);
    return std::make_shared<const Explanation>(std::move(explanation));
  }

private:
  static bool hasOwnRatio(const Row& total) {
    return total.logRatio && total.series->metric != metrics::wall;
  }
  static double errorOf(const Row& total) {
    return hasOwnRatio(total) ? std::min(total.logRatio->error, unpairedError) : unpairedError;
  }

  static std::shared_ptr<const CallTree> labelled(CallTree tree, const Row& row,
                                                  std::array<std::string, 2> sides) {
    tree.label = row.label();
    tree.sides = std::move(sides);
    return std::make_shared<const CallTree>(std::move(tree));
  }

  std::array<Profile, 2> pairOf(const Row& total) const {
    const Track track = cases.trackOf(total.key(), total.step);
    const bool ofKernels = isOnDevice(*total.series);
    std::array sides{profileOf(profiles, track, 0, ofKernels),
                     profileOf(profiles, track, cases.head, ofKernels)};
    if (total.series->metric == metrics::cpu || ofKernels)
      sides[Base].seconds = total.level[Base];
    if (hasOwnRatio(total))
      sides[Head].seconds = sides[Base].seconds * std::exp(total.logRatio->value);
    return sides;
  }

  /// By its least time, which is how sizes are compared.
  Profile headOf(const Row& total) const {
    Profile profile = profileOf(profiles, cases.trackOf(total.key(), total.step), cases.head,
                                isOnDevice(*total.series));
    if (total.series->metric == metrics::cpu && !std::isnan(total.floor[Head]))
      profile.seconds = total.floor[Head];
    return profile;
  }

  std::optional<double> exponentOf(std::uint32_t function, const Row& large) const {
    const auto ladder = std::ranges::find_if(comparison.scaling, [&](const ScalingRow& row) {
      return row.workload == large.workload && row.step == large.step && row.topSizes[0] > 0 &&
             row.topSizes[0] < large.size;
    });
    const Row* small = ladder == comparison.scaling.end()
                           ? nullptr
                           : cases.totalOf({large.workload, ladder->topSizes[0]}, large);
    const double before = small ? inclusiveSeconds(profiles, headOf(*small), function) : 0;
    if (before == 0)
      return std::nullopt;
    return std::log(inclusiveSeconds(profiles, headOf(large), function) / before) /
           std::log(static_cast<double>(large.size) / static_cast<double>(small->size));
  }

  /// Where most of its time is in code without a name, a function's absence says nothing.
  bool isMostlyNamed(const Profile& profile) const {
    double balance = 0;
    for (const StackCount* count : profile.counts)
      if (const FunctionKind kind =
              count->stack == 0 ? FunctionKind::Library
                                : profiles.functions[profiles.stacks[count->stack].function].kind;
          kind != FunctionKind::Library)
        balance += kind == FunctionKind::Own ? count->seconds : -count->seconds;
    return balance > 0;
  }

  std::optional<KernelUsage> usageOf(const Profile& profile, std::uint32_t function) const {
    for (const StackCount* count : profile.counts)
      if (count->isKernel && profiles.stacks[count->stack].function == function)
        return KernelUsage{count->registers, count->localBytes};
    return std::nullopt;
  }

  Explanation explain(const std::vector<Gain>& gains, double change,
                      const std::shared_ptr<const CallTree>& tree, const Row& total) const {
    const bool isAlone = comparison.basis == Basis::Alone;
    const std::array sides = isAlone ? std::array{Profile(), headOf(total)} : pairOf(total);
    Explanation explanation{
        {}, tree, !gains.empty() && gains.front().deviations >= tuning::settledCauseDeviations};
    for (const Gain& gain : gains) {
      const std::string& name = profiles.functions[gain.function].name;
      const double base = inclusiveSeconds(profiles, sides[Base], gain.function);
      explanation.causes.push_back(
          {name,
           pathOf(*tree, name, explanation.causes),
           base > 0 || isMostlyNamed(sides[Base]) ? std::optional(base) : std::nullopt,
           inclusiveSeconds(profiles, sides[Head], gain.function),
           gain.seconds / wholeOf(gains, change),
           exponentOf(gain.function, total),
           {usageOf(sides[Base], gain.function), usageOf(sides[Head], gain.function)}});
    }
    return explanation;
  }

  const Comparison& comparison;
  Cases cases;
  const Profiles& profiles;
  std::set<std::pair<Track, bool>> profiled;
  std::map<const Row*, std::shared_ptr<const CallTree>> trees;
};

/// Of each regressed series of a workload, the case that gained most. A total is led by that case
/// only if none regressed alone.
std::vector<const Row*> leadsOf(const Comparison& comparison) {
  std::map<std::pair<std::string, const Series*>, const Row*> leads;
  const auto offer = [&](const std::string& workload, const Row& row) {
    const Row*& lead = leads[{workload, row.series}];
    if (!lead ||
        std::pair(needsCause(row), amountOf(row)) >= std::pair(needsCause(*lead), amountOf(*lead)))
      lead = &row;
  };
  for (const Row& row : comparison.rows)
    if (needsCause(row))
      offer(row.workload, row);
  for (const Row& total : comparison.totals)
    if (needsCause(total) && isWholeTime(*total.series))
      for (const Row& row : comparison.rows)
        if (row.series == total.series && !isBroken(row) &&
            (total.workload.empty() || total.workload == row.workload))
          offer(total.workload, row);
  std::vector<const Row*> rows;
  for (const Row& row : comparison.rows)
    if (std::ranges::count(std::views::values(leads), &row) > 0)
      rows.push_back(&row);
  return rows;
}

/// The CPU time of one shard, also where only instructions were counted.
double secondsOf(const Row& total, std::uint32_t shards) {
  constexpr double secondsPerInstruction = 0.5e-9;
  const double level = (total.level[Head] +
                        (std::isnan(total.level[Base]) ? total.level[Head] : total.level[Base])) /
                       2;
  return level * (total.series->unit == "s" ? 1 : secondsPerInstruction) / shards;
}

} // namespace

std::span<const Cause> causesOf(const std::shared_ptr<const Explanation>& explanation) {
  return explanation ? std::span(explanation->causes) : std::span<const Cause>();
}

std::vector<Cause> findCauses(const Profiles& profiles, const std::array<Profile, 2>& sides) {
  const double change = sides[Head].seconds - sides[Base].seconds;
  const std::vector<Gain> gains = findGains(profiles, sides, change, unpairedError);
  const CallTree tree = gains.empty() ? CallTree() : treeOf(profiles, sides);
  std::vector<Cause> causes;
  for (const Gain& gain : gains) {
    const std::string& name = profiles.functions[gain.function].name;
    causes.push_back({name, pathOf(tree, name, causes),
                      inclusiveSeconds(profiles, sides[Base], gain.function),
                      inclusiveSeconds(profiles, sides[Head], gain.function),
                      gain.seconds / wholeOf(gains, change)});
  }
  return causes;
}

void addCauses(Comparison& comparison, const MeasuredSubject& base, const MeasuredSubject& head) {
  if (base.evidence != head.evidence || base.subject != 0 || head.run().profiles.counts.empty())
    return;
  Explainer explainer(comparison, head);
  for (Row& row : comparison.rows)
    row.explanation = explainer.of(row);
  for (ScalingRow& row : comparison.scaling)
    row.explanation = explainer.of(row);
}

std::vector<ProfileGoal> profilesWanted(const Comparison& comparison, const MeasuredSubject& head,
                                        bool all) {
  const Cases cases(comparison, head);
  std::vector<ProfileGoal> goals;
  const auto want = [&](const CaseKey& key, const auto& row, bool isForGrowth) {
    const Row* total = cases.totalOf(key, row);
    if (!total)
      return;
    const Track track = cases.trackOf(key, row.step);
    const bool onDevice = isOnDevice(*row.series);
    const double seconds = secondsOf(*total, cases.run.cases[track.caseIndex].shards);
    if (const auto known = std::ranges::find_if(goals,
                                                [&](const ProfileGoal& goal) {
                                                  return goal.track == track &&
                                                         goal.isOnDevice == onDevice;
                                                });
        known != goals.end())
      known->isForGrowth &= isForGrowth;
    else if (seconds >= shortestSeconds || (onDevice && seconds > 0))
      goals.push_back({track, total->mode == Mode::Duet ? Mode::Duet : Mode::Interleaved, seconds,
                       isForGrowth, onDevice});
  };

  const std::vector<const Row*> leads = leadsOf(comparison);
  for (const ScalingRow& row : comparison.scaling) {
    const bool isLed = std::ranges::any_of(leads, [&](const Row* lead) {
      return lead->workload == row.workload && lead->step == row.step;
    });
    // Linear growth has no exponents worth a profile.
    if (needsCause(row) || (isLed && isTime(*row.series) && row.headExponent > 1.2))
      want({row.workload, row.topSizes[0]}, row, true);
    if (needsCause(row))
      want({row.workload, row.topSizes[1]}, row, false);
  }
  for (const Row* lead : leads)
    want(lead->key(), *lead, false);
  if (all)
    for (const Row& row : comparison.rows)
      want(row.key(), row, false);
  return goals;
}

} // namespace irfarm::judge
