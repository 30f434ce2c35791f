#include "harness/inquire/bisect/bisect.h"

#include "harness/inquire/bisect/search.h"
#include "harness/inquire/bisect/suspects.h"
#include "harness/lab/git/repository.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::bisect {

using judge::Comparison;
using judge::Row;

namespace {

/// Answers a search by building and measuring, and notes what it had to skip.
class LabProber : public Prober {
public:
  LabProber(lab::Lab& lab, const git::Graph& graph, const Target& target, Bisection& result)
      : lab(lab), graph(graph), target(target), result(result) {}

  std::vector<git::Commit> between(const git::Commit& first, const git::Commit& last) override {
    return graph.between(first.hash, last.hash);
  }

  std::optional<git::Commit> parentOf(const git::Commit& commit) override {
    return commit.parents.empty() ? std::nullopt : graph.find(commit.parents.front());
  }

  std::vector<std::optional<double>> probe(const git::Commit& base,
                                           const std::vector<git::Commit>& commits, double cut,
                                           bool isFresh) override {
    const model::Series& series = *target.row().series;
    const std::vector<lab::Trial> found =
        lab.compareAll(base, commits,
                       {.purpose = model::Purpose::Probe,
                        .named = {target.row().name()},
                        .focus = target.row().isSum() ? plan::Focus()
                                                      : plan::Focus{series.phase, series.metric,
                                                                    target.thresholdAt(cut)},
                        .isFresh = isFresh,
                        .accepts = [&](const Comparison& stored) {
                          const std::optional<Row> row = rowIn(stored);
                          return row && target.effectOf(*row) && target.isDecisive(*row, cut);
                        }});
    std::vector<std::optional<double>> effects;
    for (std::size_t index = 0; index < commits.size(); ++index) {
      const Pair pair = read(found[index], commits[index]);
      if (pair.effect)
        lab.say(fmt::format("{} is {}: {}", git::shortHash(commits[index].hash),
                            *pair.effect > cut ? (result.isGain ? "new" : "bad")
                                               : (result.isGain ? "old" : "good"),
                            commits[index].title));
      effects.push_back(pair.effect);
    }
    result.probes += commits.size();
    return effects;
  }

  Pair compare(const git::Commit& base, const git::Commit& head) override {
    // New samples are taken for the range's ends in a thorough search, and for any failure, so that
    // one unlucky run cannot blame a commit.
    const bool areEnds = base.hash == result.good.hash && head.hash == result.bad.hash;
    return measure(base, head, target.isFailure() || (isThorough && areEnds));
  }

  Pair compareAfresh(const git::Commit& base, const git::Commit& head) override {
    return measure(base, head, true);
  }

  bool isThorough = false;

private:
  Pair measure(const git::Commit& base, const git::Commit& head, bool isFresh) {
    lab.say(
        fmt::format("comparing {} with {}", git::shortHash(head.hash), git::shortHash(base.hash)));
    return read(lab.compare(base, head, {.named = {target.row().name()}, .isFresh = isFresh}),
                base);
  }

  std::optional<Row> rowIn(const Comparison& comparison) const {
    const Row* row = target.findIn(comparison);
    return row ? std::optional(*row) : std::nullopt;
  }

  /// `unproven` is the side that is to blame if the pair tells nothing.
  Pair read(const lab::Trial& trial, const git::Commit& unproven) {
    Pair pair{.row = rowIn(trial.comparison)};
    const model::Series& series = *target.row().series;
    if (pair.row)
      pair.effect = target.effectOf(*pair.row);
    else if (series.metric == metrics::wall && trial.comparison.verdict() > stats::Verdict::Missing)
      pair.effect = 0; // Wall time is judged only where waiting changed.
    if (pair.effect)
      pair.regressed = pair.row && pair.row->verdict == target.sought() && *pair.effect > 0;
    else
      skip(unproven, whyUnmeasured(trial.comparison, pair.row));
    return pair;
  }

  std::string whyUnmeasured(const Comparison& comparison, const std::optional<Row>& row) const {
    for (const model::Subject& subject : comparison.subjects)
      if (!subject.isBuilt())
        return "it did not build: " + subject.buildError;
    if (row && !row->failures.empty())
      return target.row().name() + " " + row->failures.back().detail.message;
    return "it does not report " + target.row().series->phase;
  }

  void skip(const git::Commit& commit, std::string reason) {
    lab.say(fmt::format("{} is skipped: {}", git::shortHash(commit.hash), reason));
    if (std::ranges::none_of(result.skipped,
                             [&](const Skip& each) { return each.commit.hash == commit.hash; }))
      result.skipped.push_back({commit, std::move(reason)});
  }

  lab::Lab& lab;
  const git::Graph& graph;
  const Target& target;
  Bisection& result;
};

/// Measures each blame on the other targets' cases, and takes out those of which too little is
/// left.
void removeExplained(lab::Lab& lab, const git::Graph& graph, Bisection& result, Targets& targets) {
  std::set<std::string> cases;
  for (const auto& [cost, target] : targets)
    cases.insert(target.row().name());
  if (cases.empty())
    return;
  std::vector<Comparison> pairs;
  for (const Blame& blame : result.blames) {
    const std::vector<std::string>& parents = blame.commits.front().parents;
    const std::optional<git::Commit> before = !blame.before.hash.empty() ? blame.before
                                              : parents.empty() ? std::nullopt
                                                                : graph.find(parents.front());
    pairs.push_back(
        before ? lab.compare(*before, blame.commits.back(), {.named = {cases.begin(), cases.end()}})
                     .comparison
               : Comparison());
  }
  std::erase_if(targets, [&](const auto& each) {
    const Target& target = each.second;
    double left = target.total();
    double error = target.errorOf(target.row());
    std::vector<Blame*> causes;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      // Another workload may well tell apart the commits that this one could not.
      if (result.blames[index].kind != Blame::Kind::Confirmed &&
          target.row().workload != result.target.workload)
        continue;
      const Row* row = target.findIn(pairs[index]);
      const double effect = row ? target.effectOf(*row).value_or(0) : 0;
      if (effect <= 0 || (row->verdict != target.sought() && effect < target.total() / 2))
        continue;
      left -= effect;
      error = std::hypot(error, target.errorOf(*row));
      causes.push_back(&result.blames[index]);
    }
    if (causes.empty() ||
        left > std::max(target.smallest(), std::min(2 * error, target.total() / 4)))
      return false;
    for (Blame* blame : causes)
      blame->explained.push_back(target.row());
    if (std::ranges::count(result.workloads, target.row().workload) == 0)
      result.workloads.push_back(target.row().workload);
    return true;
  });
}

/// The commit on `bad`'s line that a rebase made of `good`, if it costs no more than `cut` extra.
std::optional<git::Commit> rebasedCopy(Prober& prober, const git::Commit& good,
                                       const git::Commit& fork, const git::Commit& bad,
                                       double cut) {
  for (const git::Commit& commit : prober.between(fork, bad))
    if (commit.title == good.title && commit.hash != bad.hash)
      return prober.probe(good, {commit}, cut, false).front().value_or(cut) < cut
                 ? std::optional(commit)
                 : std::nullopt;
  return std::nullopt;
}

/// An accepted commit may have been reverted, and another have brought the same cost back. The ends
/// do not show that, so some commits on the way are probed, with all that say they revert.
void lookPastReverts(Prober& prober, const Target& target, const Options& options,
                     const SearchOptions& searching, Bisection& result) {
  constexpr std::size_t spacedProbes = 8;
  for (const Blame& blame : std::vector(result.blames)) {
    if (blame.kind != Blame::Kind::Confirmed || !options.isAccepted(blame, target.row()))
      continue;
    const std::vector<git::Commit> line =
        firstParentsIn(prober.between(blame.commits.back(), result.bad));
    const std::size_t stride = 1 + line.size() / (spacedProbes + 1);
    std::vector<git::Commit> probed;
    for (std::size_t index = 0; index + 1 < line.size(); ++index)
      if (index % stride == 0 || line[index].title.starts_with("Revert"))
        probed.push_back(line[index]);
    if (probed.empty())
      continue;
    const double cut = target.effectOf(*blame.row).value_or(0) / 2;
    const std::vector<std::optional<double>> effects =
        prober.probe(blame.before, probed, cut, false);
    while (!probed.empty() && effects[probed.size() - 1].value_or(cut) >= cut)
      probed.pop_back();
    const Prober::Pair rest =
        probed.empty() ? Prober::Pair() : prober.compare(probed.back(), result.bad);
    if (!rest.regressed)
      continue;
    for (Blame& later : search(prober, probed.back(), result.bad, *rest.effect, searching))
      if (std::ranges::none_of(result.blames, [&](const Blame& each) {
            return each.commits.back().hash == later.commits.back().hash;
          }))
        result.blames.push_back(std::move(later));
  }
}

} // namespace

Bisection bisectFirst(lab::Lab& lab, const git::Graph& graph, const git::Commit& good,
                      const git::Commit& bad, Targets& targets, const Options& options) {
  const Target target = targets.front().second;
  targets.erase(targets.begin());
  Bisection result{.good = good,
                   .bad = bad,
                   .variant = lab.variant(),
                   .target = target.row(),
                   .workloads = {target.row().workload},
                   .isGain = target.sought() == stats::Verdict::Improved};
  lab.say(fmt::format("bisecting on {} {} of {}", target.row().series->phase,
                      target.row().series->metric->name,
                      target.row().isSum() ? target.row().label() : target.row().name()));
  LabProber prober(lab, graph, target, result);
  prober.isThorough = options.isThorough;
  git::Commit start = good;
  double total = target.total();
  bool isOneLine = true;
  if (const auto fork = graph.mergeBase(good.hash, bad.hash); fork && fork->hash != good.hash) {
    // Good is on another branch. If it gained speed there, every commit on bad's line would look
    // bad against it, so the search starts from where they parted.
    const std::optional<double> gain = prober.probe(good, {*fork}, total / 2, false).front();
    const std::optional<git::Commit> copy =
        gain > total / 2 ? rebasedCopy(prober, good, *fork, bad, total / 2) : std::nullopt;
    const git::Commit& from = copy ? *copy : *fork;
    const Prober::Pair rest = gain > total / 2 || (gain && options.isThorough)
                                  ? prober.compare(from, bad)
                                  : Prober::Pair();
    if (rest.effect && !rest.regressed && gain > total / 2) {
      result.fork = fork;
      return result;
    }
    isOneLine = rest.regressed;
    if (isOneLine) {
      start = from;
      total = *rest.effect;
    }
  }
  SearchOptions searching{.width = lab.width(),
                          .firstParent = options.firstParent,
                          .doubtsGradual = options.isThorough};
  if (options.isThorough && isOneLine && !target.isFailure())
    searching.smallest = target.smallest();
  result.blames = search(prober, start, bad, total, searching);
  if (options.isAccepted && !target.isFailure())
    lookPastReverts(prober, target, options, searching, result);
  for (Blame& blame : result.blames)
    blame.explained = {target.row()};
  removeExplained(lab, graph, result, targets);
  return result;
}

} // namespace irfarm::bisect
