// The choice of method, and what happens when a duet's assumptions are false.

#include "harness/judge/simulation.h"

#include <cmath>
#include <gtest/gtest.h>

namespace irfarm::judge {
namespace {

using namespace model;
using stats::Verdict;

/// The total's row, where HEAD costs `inDuet` times BASE in a duet and `alone` times otherwise.
Row totalOf(double inDuet, double alone, std::optional<Random> noise = std::nullopt) {
  model::Run run = blankRun({"base", "head"}, 1, {100});
  simulate(
      run,
      [&](Sample& sample, double) {
        sample.totals[metrics::cpu] =
            std::pow(sample.mode == Mode::Duet ? inDuet : alone, sample.subject);
      },
      noise);
  return compareFirstTwo(run).rows.at(0);
}

double ratioOf(const Row& row) { return std::exp(row.logRatio.value_or(stats::Estimate()).value); }

TEST(Method, OnlyACleanCaseIsADuet) {
  EXPECT_EQ(chooseMethod({}).mode, Mode::Duet);
  for (const Circumstances& circumstances : std::vector<Circumstances>{{.judgesWall = true},

                                                                       {.cores = 2},
                                                                       {.usesGpu = true},
                                                                       {.isAlone = true},
                                                                       {.fitsTwice = false},
                                                                       {.sharesFiles = true},
                                                                       {.failedInDuet = true}})
    EXPECT_EQ(chooseMethod(circumstances).mode, Mode::Interleaved);
  EXPECT_EQ(chooseMethod({.judgesWall = true, .isParallel = true}).mode, Mode::Multicore);
}

TEST(Method, ADuetThatCannotMeasureTheMetricIsRefused) {
  EXPECT_EQ(refuseDuet({.pairing = Pairing::Duet, .judgesWall = true}).at(0).key, "metric");
  EXPECT_TRUE(refuseDuet({.judgesWall = true}).empty());
  EXPECT_TRUE(refuseDuet({.pairing = Pairing::Duet}).empty());
}

TEST(DuetCheck, ACleanDuetStandsAfterTwoSoloPairs) {
  model::Run run = blankRun({"base", "head"}, 1, {100});
  simulate(run, [](Sample& sample, double) {
    sample.totals[metrics::cpu] = std::pow(1.04, sample.subject);
  });
  EXPECT_EQ(Evidence(run).rounds(tracksOf(run).front(), Mode::Interleaved), 2U);
  EXPECT_EQ(compareFirstTwo(run).rows.at(0).mode, Mode::Duet);
}

TEST(DuetCheck, SoloPairsDecideWhereTheDuetHidesOrInflatesAChange) {
  for (const auto& [inDuet, alone] : {std::pair(1.0, 1.21), {1.038, 1.21}, {1.075, 1.041}}) {
    const Row row = totalOf(inDuet, alone);
    EXPECT_EQ(row.verdict, Verdict::Regressed);
    EXPECT_NEAR(ratioOf(row), alone, 1e-9);
  }
  EXPECT_EQ(totalOf(1.06, 1).verdict, Verdict::Unchanged);
}

TEST(DuetCheck, AHiddenChangeIsSeldomUnchangedInRecordedNoise) {
  int hidden = 0;
  for (int seed = 0; seed < 100; ++seed)
    hidden += totalOf(1, 1.06, Random(seed)).verdict == Verdict::Unchanged;
  EXPECT_LE(hidden, 2);
}

TEST(DuetCheck, SidesThatFitTheCacheNeedFewSoloPairsButAreStillOverruled) {
  const auto outcomeOf = [](double alone, std::optional<Random> noise) {
    model::Run run = blankRun({"base", "head"}, 1, {100});
    simulate(
        run,
        [&](Sample& sample, double) {
          sample.totals[metrics::cpu] =
              std::pow(sample.mode == Mode::Duet ? 1 : alone, sample.subject);
          sample.writes = Writes::Private;
          sample.fitsCache = true;
        },
        noise);
    return std::pair(Evidence(run).rounds(tracksOf(run).front(), Mode::Interleaved),
                     compareFirstTwo(run).verdict());
  };
  std::uint32_t pairs = 0;
  for (int seed = 0; seed < 20; ++seed)
    pairs += outcomeOf(1, Random(seed)).first;
  EXPECT_LT(pairs, 20 * 3U);
  EXPECT_EQ(outcomeOf(1.2, std::nullopt).second, Verdict::Regressed);
}

TEST(Flakes, OnlyAnExcessOnHeadCounts) {
  constexpr double level = 1e-3;
  EXPECT_EQ(judgeFlakes({{40, 40}, {2, 3}}, level, 300), Flakiness::Alike);
  EXPECT_EQ(judgeFlakes({{40, 40}, {12, 0}}, level, 300), Flakiness::Alike);
  EXPECT_EQ(judgeFlakes({{10, 10}, {0, 2}}, level, 300), Flakiness::Possible);
  EXPECT_EQ(judgeFlakes({{40, 40}, {0, 12}}, level, 300), Flakiness::Sure);
}

TEST(Memory, TheSmallestChangeGrowsWithTheMachinesThreads) {
  const auto verdictOn = [](std::uint32_t threads) {
    model::Run run = blankRun({"base", "head"}, 1, {100});
    run.machines = {{.threads = threads}};
    simulate(run, [](Sample& sample, double) {
      sample.totals[metrics::cpu] = 1;
      sample.totals[metrics::memory] = 2e7 + 3e6 * sample.subject;
    });
    return compareFirstTwo(run).verdict();
  };
  EXPECT_EQ(verdictOn(2), Verdict::Regressed);
  EXPECT_EQ(verdictOn(256), Verdict::Unchanged);
}

} // namespace
} // namespace irfarm::judge
