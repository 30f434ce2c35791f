#include "harness/inquire/bisect/search.h"

#include "harness/inquire/bisect/suspects.h"

#include <algorithm>

namespace irfarm::bisect {
namespace {

/// A blame that leaves more of the change than this unexplained has the rest looked for.
constexpr double remainderShare = 0.25;
/// Less than this share counts as none of the change.
constexpr double negligibleShare = 0.2;

/// The shares of the change to search for, in turn. Between two equal blames, every commit lies at
/// one half, and noise alone would choose among them.
constexpr std::array cutShares{0.5, 0.25, 0.75};

constexpr int maxSearches = 12;
constexpr int maxRereadings = 2;
constexpr int maxAncestorsTried = 8;

/// One halving search, for a commit that brings in much of `total`.
class HalvingSearch {
public:
  HalvingSearch(Prober& prober, const git::Commit& good, const git::Commit& bad, double total,
                const SearchOptions& options)
      : prober(prober), good(good), bad(bad), total(total), width(options.width),
        range(prober.between(good, bad)), effects{{good.hash, 0.0}, {bad.hash, total}} {
    if (options.firstParent)
      range = firstParentsIn(range);
  }

  /// The blame, and its effect.
  std::pair<Blame, double> locate() {
    while (true) {
      Blame blame{.commits = narrow()};
      const Prober::Pair pair = compareWithParent(blame);
      if (pair.regressed) {
        blame.kind = blame.commits.size() == 1 ? Blame::Kind::Confirmed : Blame::Kind::Hidden;
        blame.row = pair.row;
        return {blame, *pair.effect};
      }
      if (!pair.effect) {
        blame.kind = Blame::Kind::Hidden;
        return {blame, total};
      }
      if (!reread(blame, *pair.effect) && !moveCut() && !leaveBranches())
        return {gradual(), total};
    }
  }

  /// The commits over which the change builds up, by what has been probed.
  Blame gradual() const {
    return {Blame::Kind::Gradual,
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
    const auto read = prober.probe(good, commits, cut(), isFresh);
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

  /// With the nearest first-parent ancestor that can be measured, which becomes `blame.before`.
  Prober::Pair compareWithParent(Blame& blame) {
    git::Commit older = blame.commits.back();
    for (int tried = 0; tried < maxAncestorsTried;) {
      const std::optional<git::Commit> parent = prober.parentOf(older);
      if (!parent)
        break;
      older = *parent;
      if (const auto known = effects.find(older.hash); known != effects.end() && !known->second)
        continue;
      ++tried;
      if (Prober::Pair pair = prober.compare(older, blame.commits.back()); pair.effect) {
        blame.before = older;
        return pair;
      }
    }
    return {};
  }

  /// Probes the two commits again if their probes showed a jump that their direct pair does not,
  /// which means that noise misled one. False if there is nothing to repeat.
  bool reread(const Blame& blame, double direct) {
    const git::Commit& after = blame.commits.back();
    const auto before = effects.find(blame.before.hash);
    const double low = before == effects.end() ? 0 : before->second.value_or(0);
    if (*effects.at(after.hash) - low - direct < total / 3 || rereadings == maxRereadings)
      return false;
    std::vector<git::Commit> again;
    if (before != effects.end() && blame.before.hash != good.hash)
      again.push_back(blame.before);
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

  Prober& prober;
  const git::Commit& good;
  const git::Commit& bad;
  double total;
  std::size_t width;
  std::vector<git::Commit> range;
  std::map<std::string, std::optional<double>> effects; ///< Against `good`.
  std::size_t cutIndex = 0;
  int rereadings = 0;
};

class RangeSearch {
public:
  RangeSearch(Prober& prober, const SearchOptions& options) : prober(prober), options(options) {}

  void explain(const git::Commit& good, const git::Commit& bad, double total) {
    HalvingSearch halving(prober, good, bad, total, options);
    if (++searches > maxSearches) {
      effects.push_back(total);
      return blames.push_back(halving.gradual());
    }
    const auto [blame, effect] = halving.locate();
    if (blame.kind == Blame::Kind::Gradual && options.doubtsGradual)
      if (const Prober::Pair again = prober.compareAfresh(good, bad);
          again.effect && !again.regressed)
        return;
    // If this commit leaves much of the change unexplained, the commits before and after it are
    // searched too.
    const bool leavesMuch =
        total - effect > std::min(remainderShare * total, options.smallest.value_or(total)) ||
        (options.smallest && options.firstParent && blame.row);
    if (leavesMuch && !blame.before.hash.empty())
      explainPart(good, blame.before, total);
    blames.push_back(blame);
    effects.push_back(effect);
    if (leavesMuch)
      explainPart(blame.commits.back(), bad, total);
  }

  /// Puts the commits of a merged branch in their merge's place, where they account for it.
  void enterMerges() {
    std::vector<Blame> entered;
    for (std::size_t index = 0; index < blames.size(); ++index) {
      const Blame& blame = blames[index];
      SearchOptions anyParent = options;
      anyParent.firstParent = false;
      RangeSearch inner(prober, anyParent);
      if (blame.kind == Blame::Kind::Confirmed && blame.commits.back().parents.size() > 1) {
        inner.explain(blame.before, blame.commits.back(), effects[index]);
        const std::vector<git::Commit> branch = prober.between(blame.before, blame.commits.back());
        if (std::ranges::any_of(inner.blames, [&](const Blame& each) {
              return each.kind != Blame::Kind::Confirmed ||
                     std::ranges::count(branch, each.commits.back().hash, &git::Commit::hash) == 0;
            }))
          inner.blames.clear();
      }
      if (inner.blames.empty())
        entered.push_back(blame);
      std::ranges::move(inner.blames, std::back_inserter(entered));
    }
    blames = std::move(entered);
  }

  std::vector<Blame> blames;

private:
  void explainPart(const git::Commit& first, const git::Commit& last, double whole) {
    if (prober.between(first, last).empty())
      return;
    const Prober::Pair pair = prober.compare(first, last);
    if (pair.regressed && *pair.effect > options.smallest.value_or(negligibleShare / 2 * whole))
      explain(first, last, *pair.effect);
  }

  Prober& prober;
  const SearchOptions& options;
  std::vector<double> effects; ///< Of each blame.
  int searches = 0;
};

} // namespace

std::vector<Blame> search(Prober& prober, const git::Commit& good, const git::Commit& bad,
                          double total, const SearchOptions& options) {
  // A thorough search follows first parents, since only there do the commits' effects add up to the
  // whole. Merges are entered afterwards.
  SearchOptions first = options;
  first.firstParent |= options.smallest.has_value();
  RangeSearch rangeSearch(prober, first);
  rangeSearch.explain(good, bad, total);
  if (first.firstParent && !options.firstParent)
    rangeSearch.enterMerges();
  // The parts on either side of a commit on a branch overlap.
  std::set<std::string> seen;
  for (Blame& blame : rangeSearch.blames)
    std::erase_if(blame.commits,
                  [&](const git::Commit& each) { return !seen.insert(each.hash).second; });
  std::erase_if(rangeSearch.blames, [](const Blame& blame) { return blame.commits.empty(); });
  return std::move(rangeSearch.blames);
}

} // namespace irfarm::bisect
