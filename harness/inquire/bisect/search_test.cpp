#include "harness/inquire/bisect/search.h"

#include <gmock/gmock.h>

namespace irfarm::bisect {
namespace {

using testing::ElementsAre;

/// Commits named by their number, each of which adds its own cost to what it inherits.
class Model : public Prober {
public:
  /// With `branchEvery`, a merged branch of three commits follows that many on the main line.
  explicit Model(int count, int branchEvery = 0) {
    add({});
    for (int sinceBranch = 0; size() < count; ++sinceBranch) {
      const int tip = size() - 1;
      if (sinceBranch == branchEvery && branchEvery > 0 && size() + 5 <= count) {
        const int side = add({add({add({tip})})});
        add({add({tip}), side});
        sinceBranch = -1;
      } else {
        add({tip});
      }
    }
  }

  int size() const { return static_cast<int>(commits.size()); }

  int add(const std::vector<int>& parents) {
    git::Commit commit{.hash = std::to_string(size())};
    std::set<int> all{size()};
    for (const int parent : parents) {
      commit.parents.push_back(std::to_string(parent));
      all.insert(ancestors[parent].begin(), ancestors[parent].end());
    }
    commits.push_back(commit);
    ancestors.push_back(all);
    return size() - 1;
  }

  std::vector<Blame> run(SearchOptions options = {}, int good = 0) {
    built = {good, size() - 1};
    return search(*this, commits[good], commits.back(), costOf(size() - 1) - costOf(good), options);
  }

  std::vector<git::Commit> between(const git::Commit& first, const git::Commit& last) override {
    std::vector<git::Commit> range;
    for (const int each : ancestors[numberOf(last)])
      if (!ancestors[numberOf(first)].contains(each))
        range.push_back(commits[each]);
    return range;
  }

  std::optional<git::Commit> parentOf(const git::Commit& commit) override {
    if (commit.parents.empty())
      return std::nullopt;
    return commits[std::stoi(commit.parents.front())];
  }

  std::vector<std::optional<double>> probe(const git::Commit& base,
                                           const std::vector<git::Commit>& heads, double,
                                           bool isFresh) override {
    ++rounds;
    std::vector<std::optional<double>> effects;
    for (const git::Commit& head : heads) {
      effects.push_back(compare(base, head).effect);
      if (const auto lie = misread.find(numberOf(head));
          lie != misread.end() && !isFresh && base.hash == "0")
        effects.back() = lie->second;
    }
    return effects;
  }

  Pair compare(const git::Commit& base, const git::Commit& head) override {
    built.insert({numberOf(base), numberOf(head)});
    if (broken.contains(numberOf(base)) || broken.contains(numberOf(head)))
      return {};
    const double effect = costOf(numberOf(head)) - costOf(numberOf(base));
    return {effect, effect > 0.02};
  }

  std::map<int, double> costs;
  std::map<int, double> misread;
  std::set<int> broken;
  std::set<int> built;
  int rounds = 0;

  static int numberOf(const git::Commit& commit) { return std::stoi(commit.hash); }

private:
  double costOf(int commit) const {
    double sum = 0;
    for (const auto& [each, cost] : costs)
      sum += ancestors[commit].contains(each) ? cost : 0;
    return sum;
  }

  std::vector<git::Commit> commits;
  std::vector<std::set<int>> ancestors;
};

MATCHER_P2(isStep, kind, numbers, "") {
  std::vector<int> found;
  found.reserve(arg.commits.size());
  for (const git::Commit& commit : arg.commits)
    found.push_back(Model::numberOf(commit));
  *result_listener << testing::PrintToString(found);
  return arg.kind == kind && found == numbers;
}

auto namesCommit(int commit) { return isStep(Blame::Kind::Confirmed, std::vector{commit}); }

TEST(Search, FindsAnyCulpritAmongMergesAndOneBrokenCommitInTenBuilds) {
  for (int culprit = 1; culprit < 64; ++culprit)
    for (int broken = 1 + culprit % 3; broken < 63; broken += 3) {
      Model model(64, 7);
      model.costs[culprit] = 0.05;
      model.broken = {broken};
      const std::vector<Blame> blames = model.run();
      SCOPED_TRACE(testing::Message() << culprit << " with " << broken << " broken");
      ASSERT_EQ(blames.size(), 1);
      if (blames[0].kind == Blame::Kind::Confirmed) {
        ASSERT_THAT(blames[0], namesCommit(culprit));
      } else {
        ASSERT_EQ(blames[0].commits.size(), 2);
        ASSERT_EQ(Model::numberOf(blames[0].commits[0]), broken);
        ASSERT_TRUE(culprit == broken || Model::numberOf(blames[0].commits[1]) == culprit);
      }
      ASSERT_LE(model.built.size(), 10);
    }
}

TEST(Search, NamesTheMergeWhenKeptToFirstParents) {
  Model model(16, 7);
  model.costs[9] = 0.05;
  EXPECT_THAT(model.run(), ElementsAre(namesCommit(9)));
  EXPECT_THAT(model.run({.firstParent = true}), ElementsAre(namesCommit(12)));
}

TEST(Search, MoreRanksTakeFewerRounds) {
  Model model(65);
  model.costs[23] = 0.05;
  EXPECT_THAT(model.run({.width = 7}), ElementsAre(namesCommit(23)));
  EXPECT_EQ(model.rounds, 2);
}

TEST(Search, StepsOverALongBrokenStretch) {
  Model model(200);
  model.costs[20] = 0.05;
  for (int commit = 70; commit < 130; ++commit)
    model.broken.insert(commit);
  EXPECT_THAT(model.run(), ElementsAre(namesCommit(20)));
  EXPECT_LE(model.built.size(), 16);
}

TEST(Search, ListsBrokenCommitsThatHideTheCulprit) {
  Model model(20);
  model.costs[11] = 0.05;
  model.broken = {10, 11};
  const std::vector<Blame> blames = model.run();
  ASSERT_THAT(blames, ElementsAre(isStep(Blame::Kind::Hidden, std::vector{10, 11, 12})));
  EXPECT_EQ(blames[0].before.hash, "9");
}

TEST(Search, NamesEachOfSeveralSteps) {
  Model model(40);
  model.costs = {{5, 0.1}, {17, 0.1}, {33, 0.1}};
  EXPECT_THAT(model.run(), ElementsAre(namesCommit(5), namesCommit(17), namesCommit(33)));
}

TEST(Search, FindsTwoEqualStepsThoughNoiseDecidesThePlateauBetweenThem) {
  Model model(33);
  model.costs = {{4, 0.1}, {29, 0.1}};
  for (int commit = 4; commit < 29; ++commit)
    model.misread[commit] = commit < 15 ? 0.099 : 0.101;
  EXPECT_THAT(model.run(), ElementsAre(namesCommit(4), namesCommit(29)));
}

TEST(Search, CallsManySmallStepsGradual) {
  Model model(64);
  for (int commit = 20; commit < 30; ++commit)
    model.costs[commit] = 0.01;
  const std::vector<Blame> blames = model.run();
  ASSERT_EQ(blames.size(), 1);
  EXPECT_EQ(blames[0].kind, Blame::Kind::Gradual);
  EXPECT_THAT(Model::numberOf(blames[0].commits.front()),
              testing::AllOf(testing::Gt(10), testing::Le(23)));
  EXPECT_THAT(Model::numberOf(blames[0].commits.back()),
              testing::AllOf(testing::Ge(27), testing::Lt(40)));
}

TEST(Search, RecoversFromAMisreadProbe) {
  for (const auto& [culprit, reading] : {std::pair(50, 0.04), std::pair(10, 0.01)}) {
    Model model(65);
    model.costs[culprit] = 0.05;
    model.misread[32] = reading;
    EXPECT_THAT(model.run(), ElementsAre(namesCommit(culprit)));
  }
}

TEST(Search, IsNotMisledByABranchThatLacksAnEarlierSpeedUp) {
  Model model(3);
  model.costs[2] = -0.5;
  int side = 1;
  for (int count = 0; count < 10; ++count)
    side = model.add({side});
  const int culprit = model.add({model.add({2, side})});
  model.costs[culprit] = 0.05;
  model.add({culprit});
  EXPECT_THAT(model.run({}, 2), ElementsAre(namesCommit(culprit)));
}

} // namespace
} // namespace irfarm::bisect
