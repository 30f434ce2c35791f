#include "harness/bisect/search.h"

#include "harness/bisect/suspects.h"

#include <algorithm>

namespace irfarm::bisect {
namespace {

/// A step that leaves more of the change than this unexplained has the rest looked for.
constexpr double remainderShare = 0.25;
/// Less than this share counts as none of the change.
constexpr double negligibleShare = 0.2;

/// The shares of the change to search for, in turn. Between two equal steps, every commit lies at
/// one half, and noise alone would choose among them.
constexpr std::array cutShares{0.5, 0.25, 0.75};

constexpr int maxSearches = 12;
constexpr int maxRereadings = 2;
constexpr int maxAncestorsTried = 8;

/// One halving search, for a commit that brings in much of `total`.
class Locator {
public:
  Locator(Oracle& oracle, const git::Commit& good, const git::Commit& bad, double total,
          const SearchOptions& options)
      : oracle(oracle), good(good), bad(bad), total(total), width(options.width),
        range(oracle.between(good, bad)), effects{{good.hash, 0.0}, {bad.hash, total}} {
    if (options.firstParent)
      range = firstParentsIn(range);
  }

  /// The step, and its effect.
  std::pair<Step, double> locate() {
    while (true) {
      Step step{.commits = narrow()};
      const Oracle::Pair pair = compareWithParent(step);
      if (pair.regressed) {
        step.kind = step.commits.size() == 1 ? Step::Kind::Confirmed : Step::Kind::Hidden;
        step.row = pair.row;
        return {step, *pair.effect};
      }
      if (!pair.effect) {
        step.kind = Step::Kind::Hidden;
        return {step, total};
      }
      if (!reread(step, *pair.effect) && !moveCut() && !leaveBranches())
        return {gradual(), total};
    }
  }

  /// The commits over which the change builds up, by what has been probed.
  Step gradual() const {
    return {Step::Kind::Gradual,
            suspects(negligibleShare * total, (1 - negligibleShare) * total).remaining()};
  }

private:
  double cut() const { return cutShares[cutIndex] * total; }

  /// False when it is back at the first.
  bool moveCut() {
    cutIndex = (cutIndex + 1) % cutShares.size();
    return cutIndex != 0;
  }

  Suspects suspects(double goodUpTo, double badAbove) const {
    std::map<std::string, Mark> marks;
    for (const auto& [hash, effect] : effects)
      if (!effect)
        marks[hash] = Mark::Skipped;
      else if (*effect <= goodUpTo)
        marks[hash] = Mark::Good;
      else if (*effect > badAbove)
        marks[hash] = Mark::Bad;
    Suspects all(range);
    all.mark(marks);
    return all;
  }

  void probe(const std::vector<git::Commit>& commits, bool isFresh) {
    const auto read = oracle.probe(good, commits, cut(), isFresh);
    for (std::size_t index = 0; index < commits.size(); ++index)
      effects[commits[index].hash] = read[index];
  }

  std::vector<git::Commit> narrow() {
    while (true) {
      const Suspects left = suspects(cut(), cut());
      const std::vector<git::Commit> next = left.choose(width);
      if (next.empty())
        return left.remaining();
      probe(next, false);
    }
  }

  /// With the nearest first-parent ancestor that can be measured, which becomes `step.before`.
  Oracle::Pair compareWithParent(Step& step) {
    git::Commit older = step.commits.back();
    for (int tried = 0; tried < maxAncestorsTried;) {
      const std::optional<git::Commit> parent = oracle.parentOf(older);
      if (!parent)
        break;
      older = *parent;
      if (const auto known = effects.find(older.hash); known != effects.end() && !known->second)
        continue;
      ++tried;
      if (Oracle::Pair pair = oracle.compare(older, step.commits.back()); pair.effect) {
        step.before = older;
        return pair;
      }
    }
    return {};
  }

  /// Probes that saw a jump which the direct pair does not show were misled by noise.
  bool reread(const Step& step, double direct) {
    const git::Commit& after = step.commits.back();
    const auto before = effects.find(step.before.hash);
    const double low = before == effects.end() ? 0 : before->second.value_or(0);
    if (*effects.at(after.hash) - low - direct < total / 3 || rereadings == maxRereadings)
      return false;
    std::vector<git::Commit> again;
    if (before != effects.end() && step.before.hash != good.hash)
      again.push_back(step.before);
    if (after.hash != bad.hash)
      again.push_back(after);
    if (again.empty())
      return false;
    ++rereadings;
    probe(again, true);
    return true;
  }

  /// A branch that forked before `good` lacks later speed-ups, and so can look bad by itself.
  bool leaveBranches() {
    std::vector<git::Commit> line = firstParentsIn(range);
    const bool hadBranches = line.size() < range.size();
    range = std::move(line);
    return hadBranches;
  }

  Oracle& oracle;
  const git::Commit& good;
  const git::Commit& bad;
  double total;
  std::size_t width;
  std::vector<git::Commit> range;
  std::map<std::string, std::optional<double>> effects; ///< Against `good`.
  std::size_t cutIndex = 0;
  int rereadings = 0;
};

class Explainer {
public:
  Explainer(Oracle& oracle, const SearchOptions& options) : oracle(oracle), options(options) {}

  void explain(const git::Commit& good, const git::Commit& bad, double total) {
    Locator locator(oracle, good, bad, total, options);
    if (++searches > maxSearches) {
      effects.push_back(total);
      return steps.push_back(locator.gradual());
    }
    const auto [step, effect] = locator.locate();
    if (step.kind == Step::Kind::Gradual && options.doubtsGradual)
      if (const Oracle::Pair again = oracle.compareAfresh(good, bad);
          again.effect && !again.regressed)
        return;
    // Beside a commit on a branch, the parts overlap what is outside the range.
    const bool leavesMuch =
        total - effect > std::min(remainderShare * total, options.smallest.value_or(total)) ||
        (options.smallest && options.firstParent && step.row);
    if (leavesMuch && !step.before.hash.empty())
      explainPart(good, step.before, total);
    steps.push_back(step);
    effects.push_back(effect);
    if (leavesMuch)
      explainPart(step.commits.back(), bad, total);
  }

  /// Puts the commits of a merged branch in their merge's place, where they account for it.
  void enterMerges() {
    std::vector<Step> entered;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const Step& step = steps[index];
      SearchOptions anyParent = options;
      anyParent.firstParent = false;
      Explainer inner(oracle, anyParent);
      if (step.kind == Step::Kind::Confirmed && step.commits.back().parents.size() > 1) {
        inner.explain(step.before, step.commits.back(), effects[index]);
        const std::vector<git::Commit> branch = oracle.between(step.before, step.commits.back());
        if (std::ranges::any_of(inner.steps, [&](const Step& each) {
              return each.kind != Step::Kind::Confirmed ||
                     std::ranges::count(branch, each.commits.back().hash, &git::Commit::hash) == 0;
            }))
          inner.steps.clear();
      }
      if (inner.steps.empty())
        entered.push_back(step);
      std::ranges::move(inner.steps, std::back_inserter(entered));
    }
    steps = std::move(entered);
  }

  std::vector<Step> steps;

private:
  void explainPart(const git::Commit& first, const git::Commit& last, double whole) {
    if (oracle.between(first, last).empty())
      return;
    const Oracle::Pair pair = oracle.compare(first, last);
    if (pair.regressed && *pair.effect > options.smallest.value_or(negligibleShare / 2 * whole))
      explain(first, last, *pair.effect);
  }

  Oracle& oracle;
  const SearchOptions& options;
  std::vector<double> effects; ///< Of each step.
  int searches = 0;
};

} // namespace

std::vector<Step> search(Oracle& oracle, const git::Commit& good, const git::Commit& bad,
                         double total, const SearchOptions& options) {
  // Only along one line do the parts of a range add up to it.
  SearchOptions first = options;
  first.firstParent |= options.smallest.has_value();
  Explainer explainer(oracle, first);
  explainer.explain(good, bad, total);
  if (first.firstParent && !options.firstParent)
    explainer.enterMerges();
  // The parts on either side of a commit on a branch overlap.
  std::set<std::string> seen;
  for (Step& step : explainer.steps)
    std::erase_if(step.commits,
                  [&](const git::Commit& each) { return !seen.insert(each.hash).second; });
  std::erase_if(explainer.steps, [](const Step& step) { return step.commits.empty(); });
  return std::move(explainer.steps);
}

} // namespace irfarm::bisect
