#include "harness/judge/simulation.h"
#include "harness/judge/totals.h"

#include <cmath>
#include <gtest/gtest.h>

namespace irfarm::judge {
namespace {

using namespace model;
using stats::Verdict;

constexpr std::uint32_t fileCount = 30;

struct Measured {
  Comparison comparison;
  double builds = 0; ///< What the run cost, in builds of each side.

  const Row& total(Metric metric = metrics::cpu) const {
    return *std::ranges::find_if(comparison.totals, [&](const Row& row) {
      return row.workload == "w0" && row.series->metric == metric;
    });
  }
};

/// A project whose files take 0.1 to 1 s. `change` alters HEAD's samples. The recorded noise is of
/// a machine so busy that a duet varies by 2.4%; otherwise it varies by 0.4%, and a solo by 6%.
Measured measure(std::uint64_t seed, const std::function<void(Sample&)>& change,
                 bool isRecorded = true) {
  Random random(seed);
  Run run = blankRun({"a", "b"}, 1, {});
  run.workloads[0].isProject = true;
  for (std::uint32_t index = 0; index < fileCount; ++index)
    run.cases.push_back({.file = "file" + std::to_string(100 + index)});
  const auto secondsOf = [](std::uint32_t index) {
    return 0.1 * std::pow(10, index / (fileCount - 1.0));
  };
  simulate(
      run,
      [&](Sample& sample, double) {
        sample.totals[metrics::cpu] = secondsOf(sample.caseIndex);
        if (!isRecorded)
          sample.totals[metrics::cpu] *=
              1 + ((sample.mode == Mode::Duet ? 0.01 : 0.15) * random.unit());
        if (sample.subject == 1)
          change(sample);
      },
      isRecorded ? std::optional(Random(seed)) : std::nullopt);
  double spent = 0;
  double build = 0;
  for (const Sample& sample : run.samples)
    spent += secondsOf(sample.caseIndex) / 2;
  for (std::uint32_t index = 0; index < fileCount; ++index)
    build += secondsOf(index);
  return {compareFirstTwo(run), spent / build};
}

/// How many of 40 runs end with `verdict`, and their mean cost in builds.
std::pair<int, double> countOf(Verdict verdict, double factor, bool isRecorded) {
  std::pair<int, double> tally;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Measured measured =
        measure(seed, [&](Sample& sample) { sample.totals[metrics::cpu] *= factor; }, isRecorded);
    tally.first += measured.comparison.verdict() == verdict;
    tally.second += measured.builds / 40;
  }
  return tally;
}

TEST(Totals, ShowASmallChangeInEveryFileWithinFourBuilds) {
  const auto [found, builds] = countOf(Verdict::Regressed, 1.015, false);
  EXPECT_GE(found, 39);
  EXPECT_LT(builds, 4);
}

TEST(Totals, TakeOnlyAFewMoreBuildsOnABusyMachine) {
  const auto [found, builds] = countOf(Verdict::Regressed, 1.02, true);
  EXPECT_GE(found, 34);
  EXPECT_LT(builds, 6);
}

TEST(Totals, OfCopiesDoNotAlarm) {
  EXPECT_LE(countOf(Verdict::Regressed, 1, true).first, 1);
  const auto [unchanged, builds] = countOf(Verdict::Unchanged, 1, false);
  EXPECT_GE(unchanged, 39);
  EXPECT_LT(builds, 4);
}

TEST(Totals, DoNotHideOneFileWhoseDuetsHideAChange) {
  const Measured measured = measure(
      1,
      [](Sample& sample) {
        sample.totals[metrics::cpu] *= sample.mode != Mode::Duet && sample.caseIndex == 2 ? 1.4 : 1;
      },
      false);
  EXPECT_EQ(std::ranges::find(measured.comparison.rows, "file102", &Row::file)->verdict,
            Verdict::Regressed);
}

TEST(Totals, HaveAnIntervalWhereverARunStops) {
  // As the farm takes them: each pair of every file, before the next.
  model::Run run = blankRun({"a", "b"}, 1, {});
  run.workloads[0].isProject = true;
  for (std::uint32_t index = 0; index < fileCount; ++index)
    run.cases.push_back({.file = "file" + std::to_string(index)});
  simulate(
      run, [](Sample& sample, double) { sample.totals[metrics::cpu] = 1 + (0.2 * sample.subject); },
      Random(1));
  for (const std::size_t pairs : {20, 30, 32, 58}) {
    model::Run part = run;
    std::erase_if(part.samples, [&](const Sample& each) {
      return each.round > 0 || (each.mode == Mode::Duet ? fileCount : 0) + each.caseIndex >= pairs;
    });
    const auto [low, high] = compareFirstTwo(part).totals.at(0).logRatio->interval(0.01);
    EXPECT_TRUE(low > 0 && low < std::log(1.2) && high > std::log(1.2)) << pairs;
  }
}

TEST(Totals, LeaveOneSlowFileToBeJudgedAlone) {
  for (const Metric metric : {metrics::cpu, metrics::memory})
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      const Measured measured = measure(
          seed,
          [&](Sample& sample) {
            sample.totals[metric] *= sample.caseIndex == 2 ? (seed < 5 ? 1.06 : 1.12) : 1;
          },
          seed >= 5);
      std::vector<std::string> regressed;
      for (const Row& row : measured.comparison.rows)
        if (row.verdict == Verdict::Regressed)
          regressed.push_back(row.file);
      EXPECT_EQ(regressed, std::vector<std::string>{"file102"}) << seed;
      EXPECT_NE(measured.total(metric).verdict, Verdict::Regressed);
    }
}

TEST(Totals, FollowOneFasterFileToo) {
  const Measured measured = measure(
      1, [](Sample& sample) { sample.totals[metrics::cpu] *= sample.caseIndex == 2 ? 0.9 : 1; },
      false);
  EXPECT_EQ(measured.comparison.verdict(), Verdict::Improved);
  EXPECT_LT(measured.builds, 4);
}

TEST(Totals, DoNotBelieveDuetsThatHideAChange) {
  for (std::uint64_t seed = 0; seed < 5; ++seed)
    EXPECT_EQ(measure(seed,
                      [](Sample& sample) {
                        sample.totals[metrics::cpu] *= sample.mode == Mode::Duet ? 1 : 1.15;
                      })
                  .total()
                  .verdict,
              Verdict::Regressed);
}

TEST(Totals, WeighEachCaseByItsCost) {
  model::Run run = blankRun({"a", "b"}, 1, {100, 300});
  simulate(run, [](Sample& sample, double size) {
    sample.totals[metrics::cpu] = size * (sample.subject == 1 && size == 100 ? 2 : 1);
  });
  const Row suite = compareFirstTwo(run).totals.at(0);
  EXPECT_EQ(suite.workload, "");
  EXPECT_NEAR(std::exp(suite.logRatio->value), 1.25, 1e-9);
  EXPECT_EQ(suite.threshold, 0.01);
}

TEST(Shares, JudgeWallClockPhasesOnADriftingMachine) {
  model::Run run = blankRun({"a", "b"}, 1, {100});
  run.workloads[0].hasWallTimers = true;
  run.workloads[0].maxSamples = 9;
  Random random(1);
  simulate(run, [&](Sample& sample, double) {
    const double speed = sample.mode == Mode::Duet ? 1 : 1 + 0.05 * random.unit();
    const double pass = sample.subject == 1 ? 0.103 : 0.1;
    sample.totals[metrics::cpu] = speed * (pass + 0.9);
    sample.readings = {{intern({"pass", metrics::wall, "s"}), speed * pass}};
  });
  const Comparison comparison = compareFirstTwo(run);
  EXPECT_EQ(comparison.rows.front().mode, Mode::Duet);
  EXPECT_EQ(comparison.rows.back().verdict, Verdict::Regressed);
  EXPECT_NEAR(std::exp(comparison.rows.back().logRatio->value), 1.03, 1e-6);
}

} // namespace

} // namespace irfarm::judge
