#include "harness/base/stats/chain.h"
#include "harness/base/stats/change_points.h"
#include "harness/base/support/files.h"
#include "harness/base/support/random.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irfarm::stats {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Chain, SharesADisagreementByVariance) {
  // Two steps of 1 with a variance of 2 in all, against an anchor of 5 with a variance of 4.
  const Chain chain(3, std::vector<Difference>{{0, 1, 1, 1}, {2, 1, -1, 1}, {0, 2, 5, 2}});
  EXPECT_NEAR(chain.level(1), 1.5, 1e-12);
  EXPECT_NEAR(chain.between(0, 2).value, 3, 1e-12);
  EXPECT_NEAR(chain.between(0, 2).error, std::sqrt(4.0 / 3), 1e-12);
  EXPECT_NEAR(chain.between(1, 2).error, std::sqrt(5.0 / 6), 1e-12);
}

TEST(Chain, SolvesTheNormalEquationsOfAnyGraph) {
  Random random(1);
  std::vector<Difference> differences;
  for (std::uint32_t node = 1; node < 60; ++node)
    for (int count = 0; count < 3; ++count)
      differences.push_back({static_cast<std::uint32_t>(random.below(node)), node, random.unit(),
                             0.1 + random.unit()});
  const Chain chain(60, differences);
  std::vector<double> pulls(60);
  for (const auto& [from, to, value, error] : differences) {
    const double pull = (value - chain.level(to) + chain.level(from)) / (error * error);
    pulls[to] += pull;
    pulls[from] -= pull;
  }
  EXPECT_THAT(pulls, testing::Each(testing::DoubleNear(0, 1e-9)));
}

std::vector<ChangePoint> pointsOf(const std::function<double(int)>& level, double noise = 0.02) {
  Random random(2);
  std::vector<double> values(120);
  for (int index = 0; index < 120; ++index)
    values[index] = level(index) + noise * (random.unit() - 0.5);
  return findChangePoints(values, 0.02, 0.12);
}

auto isAt(std::size_t index) { return testing::Field(&ChangePoint::to, index); }

TEST(ChangePoints, AHugeStepMasksNoOther) {
  EXPECT_THAT(pointsOf([](int at) { return (at >= 30 ? 2 : 0) + (at >= 80 ? 0.03 : 0); }),
              ElementsAre(isAt(30), isAt(80)));
}

TEST(ChangePoints, SpikesAndSmallStepsAreNone) {
  EXPECT_THAT(pointsOf([](int at) { return at == 30 || at == 70 || at == 71 ? 3 : 0; }), IsEmpty());
  EXPECT_THAT(pointsOf([](int at) { return at >= 60 ? 0.01 : 0; }, 0), IsEmpty());
}

TEST(ChangePoints, TheNewestValueCanBeOne) {
  EXPECT_THAT(pointsOf([](int at) { return at == 119 ? 0.2 : 0; }), ElementsAre(isAt(119)));
}

TEST(ChangePoints, ARampIsOneGradualChange) {
  const std::vector<ChangePoint> points = pointsOf([](int at) { return 0.001 * at; });
  ASSERT_EQ(points.size(), 1U);
  EXPECT_GT(points[0].to - points[0].from, 60U);
  EXPECT_GT(points[0].change.value, 0.06);
}

TEST(ChangePoints, FewValuesNeedALargeChange) {
  EXPECT_THAT(findChangePoints(std::vector{0.0, 0.0, 0.2}, 0.02, 0.12), IsEmpty());
  EXPECT_THAT(findChangePoints(std::vector{0.0, 0.0, 2.0}, 0.02, 0.12), ElementsAre(isAt(2)));
}

/// The times of the change points in one of Mozilla's series.
std::vector<std::int64_t> marksIn(const fs::path& file, double threshold = 0.02) {
  std::vector<std::pair<std::int64_t, double>> rows;
  const nlohmann::json json = nlohmann::json::parse(readFile(file));
  for (const auto& row : json.at("test_runs"))
    rows.emplace_back(row.at(2), row.at(3));
  std::ranges::sort(rows);
  std::vector<double> logs(rows.size());
  std::ranges::transform(rows, logs.begin(), [](const auto& row) { return std::log(row.second); });
  std::vector<std::int64_t> marks;
  for (const ChangePoint& point : findChangePoints(logs, std::log1p(threshold), 0.12))
    marks.push_back(rows[point.to].first);
  return marks;
}

// docs/history.md explains each difference from Mozilla's own marks.
TEST(ChangePoints, PerfherderSeries) {
  const char* shared = std::getenv("IRFARM_SHARED_DATA");
  if (!shared || !fs::exists(fs::path(shared) / "perfherder"))
    GTEST_SKIP() << "IRFARM_SHARED_DATA names no folder with perfherder/ in it";
  const fs::path folder = fs::path(shared) / "perfherder";
  EXPECT_THAT(marksIn(folder / "runs1.json"), ElementsAre(1365019665));
  EXPECT_THAT(marksIn(folder / "runs3.json"), ElementsAre(1335293827));
  EXPECT_THAT(marksIn(folder / "runs3.json", 0.01), ElementsAre(1335293827, 1338839958));
  EXPECT_THAT(marksIn(folder / "a11y.json"),
              ElementsAre(1367528265, 1367532948, 1367799757, 1367849900));
  EXPECT_THAT(marksIn(folder / "a11y.json", 0.01), testing::IsSupersetOf({1366196434, 1367799757}));
  EXPECT_THAT(marksIn(folder / "runs5.json"), IsEmpty());
}

} // namespace
} // namespace irfarm::stats
