#include "harness/base/stats/scaling.h"

#include <cmath>
#include <gmock/gmock.h>

namespace irfarm::stats {
namespace {

using testing::ElementsAre;

// Winsorized, these are 2 2 2 3 4 5 6 7 7 7. The 97.5% point of t with 5 degrees is 2.570582.
TEST(Estimate, IsTheTrimmedMeanWithYuensInterval) {
  const Estimate estimate = trimmedMean({100, 1, 2, 3, 4, 5, 6, 7, 8, -50});
  EXPECT_DOUBLE_EQ(estimate.value, 4.5);
  EXPECT_DOUBLE_EQ(estimate.error, std::sqrt(42.5 / 30));
  EXPECT_EQ(estimate.freedom, 5);
  EXPECT_NEAR(estimate.interval(0.05).high, 4.5 + 2.570582 * estimate.error, 1e-5);
}

TEST(Estimate, OneValueProvesNothing) {
  EXPECT_EQ(judgeRatio(trimmedMean({5.0}), 0.02, 0.01), Verdict::Inconclusive);
  EXPECT_EQ(judgeRatio(trimmedMean({0.0}), 0.02, 0.01), Verdict::Inconclusive);
}

TEST(Estimate, DifferenceHasWelchsFreedom) {
  const Estimate result = difference({3, 0.3, 4}, {1, 0.4, 9});
  EXPECT_DOUBLE_EQ(result.value, 2);
  EXPECT_DOUBLE_EQ(result.error, 0.5);
  EXPECT_NEAR(result.freedom, 0.0625 / (0.0081 / 4 + 0.0256 / 9), 1e-9);
}

TEST(Rule, LooksRunFromTheLeastToTheMost) {
  EXPECT_THAT(looks(6, 60), ElementsAre(6, 8, 12, 18, 28, 42, 60));
  EXPECT_THAT(looks(10, 20), ElementsAre(10, 12, 18, 20));
  EXPECT_THAT(looks(100, 60), ElementsAre(100));
  EXPECT_THAT(looks(300, 700), ElementsAre(300, 450, 674, 700));
}

TEST(Rule, AChangeNeedsBothSizeAndMargin) {
  EXPECT_EQ(judgeRatio(known(0.04, 0.005), 0.02, 0.001), Verdict::Regressed);
  EXPECT_EQ(judgeRatio(known(-0.04, 0.005), 0.02, 0.001), Verdict::Improved);
  // Sure to be above zero, but not above half the threshold.
  EXPECT_EQ(judgeRatio(known(0.022, 0.005), 0.02, 0.001), Verdict::Inconclusive);
  // Very sure, but too small to matter.
  EXPECT_EQ(judgeRatio(known(0.015, 0.0001), 0.02, 0.001), Verdict::Unchanged);
  EXPECT_EQ(judgeRatio(known(0, 0.02), 0.02, 0.001), Verdict::Inconclusive);
}

TEST(Rule, ExactValuesMayBeZeroOrNegative) {
  EXPECT_EQ(judgeExact(0, 1, 0.02), Verdict::Regressed);
  EXPECT_EQ(judgeExact(0, 0, 0.02), Verdict::Unchanged);
  EXPECT_EQ(judgeExact(1000, 1010, 0.02), Verdict::Unchanged);
  EXPECT_EQ(judgeExact(-100, -200, 0.02), Verdict::Improved);
}

Scaling scale(std::array<double, 3> base, std::array<double, 3> head, double baseStartup,
              double headStartup) {
  Ladder ladder{.baseStartup = baseStartup,
                .startupLogRatio = known(std::log(headStartup / baseStartup))};
  for (std::size_t index = 0; index < 3; ++index) {
    const double cost = base[index] + baseStartup;
    ladder.sizes[index] = {
        1000.0 * (1 << index), cost, {std::log((head[index] + headStartup) / cost), 0.01, 3}};
  }
  return judgeScaling(ladder);
}

TEST(Scaling, QuadraticRegressesOnceStartupIsSubtracted) {
  const Scaling scaling = scale({1, 2, 4}, {1, 4, 16}, 1, 1);
  EXPECT_EQ(scaling.verdict, Verdict::Regressed);
  EXPECT_NEAR(*scaling.baseExponent, 1, 1e-9);
  EXPECT_NEAR(*scaling.headExponent, 2, 1e-9);
  EXPECT_TRUE(scaling.superlinear);
  EXPECT_EQ(scale({1, 4, 16}, {1, 2, 4}, 1, 1).verdict, Verdict::Improved);
}

TEST(Scaling, RegressesThoughTheLowestRungIsLostInStartup) {
  for (const double lowest : {0.19, 0.1, 0.01, -0.05})
    EXPECT_EQ(scale({0.75, 1.5, 3}, {lowest, 0.75, 3}, 1, 1).verdict, Verdict::Regressed) << lowest;
}

TEST(Scaling, AFactorStartupOrCacheStepIsNoRegression) {
  EXPECT_EQ(scale({1, 2, 4}, {3, 6, 12}, 1, 1).verdict, Verdict::Unchanged);
  EXPECT_EQ(scale({1, 2, 4}, {1, 2, 4}, 0.1, 1).verdict, Verdict::Unchanged);
  const Scaling step = scale({1, 2, 4}, {1, 2, 16}, 1, 1);
  EXPECT_EQ(step.verdict, Verdict::Unchanged);
  EXPECT_FALSE(step.superlinear);
}

TEST(Scaling, IsInconclusiveUnderThreeStartups) {
  const Scaling scaling = scale({0.5, 1, 2}, {1, 4, 16}, 1, 1);
  EXPECT_EQ(scaling.verdict, Verdict::Inconclusive);
  EXPECT_TRUE(scaling.tooSmall);
  EXPECT_TRUE(scaling.superlinear);
}

} // namespace
} // namespace irfarm::stats
