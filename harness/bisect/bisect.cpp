#include "harness/bisect/bisect.h"

#include "harness/bisect/search.h"
#include "harness/plan/selection.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::bisect {

using judge::Comparison;
using judge::Row;

namespace {

/// More probes at once save few rounds, and each costs a build.
constexpr std::size_t maxWidth = 15;

/// A culprit accounts for another workload's change if it shows this much of it.
constexpr double accountedShare = 0.7;

/// Answers a search by building and measuring, and notes what it had to skip.
class FarmOracle : public Oracle {
public:
  FarmOracle(Trials& trials, const Target& target, Bisection& result)
      : trials(trials), farm(trials.farm()), target(target), result(result) {}

  std::vector<git::Commit> between(const git::Commit& first, const git::Commit& last) override {
    return farm.repository().between(first.hash, last.hash);
  }

  std::optional<git::Commit> parentOf(const git::Commit& commit) override {
    return commit.parents.empty() ? std::nullopt : farm.repository().find(commit.parents.front());
  }

  std::vector<std::optional<double>> probe(const git::Commit& base,
                                           const std::vector<git::Commit>& commits, double cut,
                                           bool isFresh) override {
    const record::Series& series = *target.row().series;
    const std::vector<Trial> found =
        trials.compare(base, commits,
                       {.purpose = record::Purpose::Probe,
                        .named = {target.caseName()},
                        .focus = {series.phase, series.metric, target.thresholdAt(cut)},
                        .isFresh = isFresh,
                        .accepts = [&](const Comparison& stored) {
                          const std::optional<Row> row = rowIn(stored);
                          return row && target.effectOf(*row) && target.isDecisive(*row, cut);
                        }});
    std::vector<std::optional<double>> effects;
    for (std::size_t index = 0; index < commits.size(); ++index) {
      const Pair pair = read(found[index], commits[index]);
      if (pair.effect)
        farm.say(fmt::format("{} is {}: {}", git::shortHash(commits[index].hash),
                             *pair.effect > cut ? "bad" : "good", commits[index].title));
      effects.push_back(pair.effect);
    }
    result.probes += commits.size();
    return effects;
  }

  Pair compare(const git::Commit& base, const git::Commit& head) override {
    farm.say(
        fmt::format("comparing {} with {}", git::shortHash(head.hash), git::shortHash(base.hash)));
    return read(trials.compare(base, head, {.named = {target.caseName()}}), base);
  }

private:
  std::optional<Row> rowIn(const Comparison& comparison) const {
    const Row* row = target.findIn(comparison);
    return row ? std::optional(*row) : std::nullopt;
  }

  /// `unproven` is the side that is to blame if the pair tells nothing.
  Pair read(const Trial& trial, const git::Commit& unproven) {
    Pair pair{.row = rowIn(trial.comparison)};
    const record::Series& series = *target.row().series;
    if (pair.row)
      pair.effect = target.effectOf(*pair.row);
    else if (series.metric == "wall" && trial.comparison.verdict() > stats::Verdict::Missing)
      pair.effect = 0; // Wall time is judged only where waiting changed.
    if (pair.effect)
      pair.regressed =
          pair.row && pair.row->verdict == stats::Verdict::Regressed && *pair.effect > 0;
    else
      skip(unproven, whyUnmeasured(trial.comparison, pair.row));
    return pair;
  }

  std::string whyUnmeasured(const Comparison& comparison, const std::optional<Row>& row) const {
    for (const record::Subject& subject : comparison.subjects)
      if (!subject.isBuilt())
        return "it did not build: " + subject.buildError;
    if (row && !row->failures.empty())
      return target.caseName() + " " + row->failures.back().detail.message;
    return "it does not report " + target.row().series->phase;
  }

  void skip(const git::Commit& commit, std::string reason) {
    farm.say(fmt::format("{} is skipped: {}", git::shortHash(commit.hash), reason));
    if (std::ranges::none_of(result.skipped,
                             [&](const Skip& each) { return each.commit.hash == commit.hash; }))
      result.skipped.push_back({commit, std::move(reason)});
  }

  Trials& trials;
  farm::Farm& farm;
  const Target& target;
  Bisection& result;
};

void takeAccounted(Trials& trials, Bisection& result,
                   std::vector<std::pair<double, Target>>& targets) {
  if (!result.culprit() || targets.empty())
    return;
  Trials::Request request;
  for (const auto& [cost, target] : targets)
    request.named.push_back(target.caseName());
  const Trial trial = trials.compare(result.steps.front().before, *result.culprit(), request);
  std::erase_if(targets, [&](const auto& each) {
    const Target& target = each.second;
    const Row* row = target.findIn(trial.comparison);
    const bool isAccounted = row && row->verdict == stats::Verdict::Regressed &&
                             target.effectOf(*row).value_or(0) >= accountedShare * target.total();
    if (isAccounted)
      result.workloads.push_back(row->workload);
    return isAccounted;
  });
}

} // namespace

Bisection bisectFirst(Trials& trials, const git::Commit& good, const git::Commit& bad,
                      std::vector<std::pair<double, Target>>& targets, const Options& options) {
  const Target target = targets.front().second;
  targets.erase(targets.begin());
  Bisection result{.good = good,
                   .bad = bad,
                   .variant = trials.variant(),
                   .target = target.row(),
                   .workloads = {target.row().workload}};
  farm::Farm& farm = trials.farm();
  farm.say(fmt::format("bisecting on {} {} of {}", target.row().series->phase,
                       target.row().series->metric, target.caseName()));
  FarmOracle oracle(trials, target, result);
  git::Commit start = good;
  double total = target.total();
  if (const auto fork = farm.repository().mergeBase(good.hash, bad.hash);
      fork && fork->hash != good.hash &&
      oracle.probe(good, {*fork}, total / 2, false).front().value_or(0) > total / 2) {
    // Against good, every commit on bad's line would look bad.
    const Oracle::Pair rest = oracle.compare(*fork, bad);
    if (!rest.regressed) {
      result.fork = fork;
      return result;
    }
    start = *fork;
    total = *rest.effect;
  }
  // Builds in one folder take turns, and then a wider search is only a longer one.
  const std::size_t width = farm.buildsInTurn() ? 1 : std::min(farm.width(), maxWidth);
  result.steps = search(oracle, start, bad, total, {width, options.firstParent});
  takeAccounted(trials, result, targets);
  return result;
}

Inquiry inquire(farm::Farm& farm, const git::Commit& good, const git::Commit& bad,
                const Options& options) {
  if (farm.repository().isAncestor(bad.hash, good.hash))
    throw InputError(good.hash == bad.hash ? "--good and --bad are the same commit"
                                           : "--bad is an ancestor of --good; are they swapped?");
  Inquiry inquiry{good, bad};
  std::optional<Trials> chosen;
  std::vector<std::pair<double, Target>> targets;
  bool isFirst = true;
  for (const std::string& variant : plan::variantsOf(farm.suite(), farm.selection())) {
    Trials trials(farm, variant, options.isFresh);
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
    inquiry.bisection = bisectFirst(*chosen, good, bad, targets, options);
    std::erase(inquiry.otherVariants, chosen->variant());
  }
  for (const auto& [cost, target] : targets)
    inquiry.others.push_back(target.row().workload);
  inquiry.builds = farm.buildCount();
  return inquiry;
}

} // namespace irfarm::bisect
