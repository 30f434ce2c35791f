#include "harness/base/support/error.h"
#include "harness/judge/simulation.h"

#include <algorithm>
#include <cmath>
#include <gtest/gtest.h>

namespace irfarm::judge {
namespace {

using namespace model;
using stats::Verdict;

const Row& rowOf(const Comparison& comparison, const std::string& phase,
                 Metric metric = metrics::cpu) {
  for (const Row& row : comparison.rows)
    if (row.series->phase == phase && row.series->metric == metric)
      return row;
  throw std::runtime_error("no row for " + phase);
}

Comparison outcomeOf(const CostModel& cost, std::optional<Random> noise = std::nullopt,
                     const std::vector<std::uint64_t>& sizes = {100}) {
  model::Run run = blankRun({"base", "head"}, 1, sizes);
  simulate(run, cost, noise);
  return compareFirstTwo(run);
}

CostModel slowerBy(double factor) {
  return [=](Sample& sample, double) {
    sample.totals[metrics::cpu] = std::pow(factor, sample.subject);
  };
}

void report(Sample& sample, const std::string& phase, double value, Metric metric = metrics::cpu) {
  sample.readings.push_back({intern({phase, metric, "s"}), value});
}

TEST(Judge, FindsFourPercentInRecordedNoise) {
  for (int seed = 0; seed < 20; ++seed)
    EXPECT_EQ(outcomeOf(slowerBy(1.04), Random(seed)).verdict(), Verdict::Regressed) << seed;
}

TEST(Judge, CopiesRaiseNoAlarmInRecordedNoise) {
  for (int seed = 0; seed < 20; ++seed) {
    model::Run run = blankRun({"base", "head"}, 20, {100});
    simulate(run, slowerBy(1), Random(seed));
    EXPECT_NE(compareFirstTwo(run).verdict(), Verdict::Regressed) << seed;
  }
}

TEST(Judge, CopiesWithManyNoisyPhasesSeldomLookWorse) {
  int unsure = 0;
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const auto cost = [&](Sample& sample, double) {
      sample.totals[metrics::cpu] = 100;
      for (int phase = 0; phase < 100; ++phase)
        report(sample, std::to_string(phase), 0.9 + 0.2 * random.unit());
    };
    unsure += outcomeOf(cost, std::nullopt, {100, 200}).probablyRegressed();
  }
  EXPECT_LE(unsure, 1);
}

/// Takes five times as long in every seventh round, on those sides.
CostModel spiking(bool onBase) {
  return [=](Sample& sample, double) {
    const bool spikes =
        sample.subject == 1 ? sample.round % 7 == 3 : onBase && sample.round % 7 == 5;
    sample.totals[metrics::cpu] = spikes ? 5 : 1;
  };
}

TEST(Judge, ASlowdownThatStrikesNowAndThenIsNoPass) {
  for (int seed = 0; seed < 10; ++seed) {
    const Comparison comparison = outcomeOf(spiking(false), Random(seed));
    EXPECT_TRUE(comparison.probablyRegressed()) << seed;
    const std::string& note = rowOf(comparison, "total").note;
    EXPECT_NE(note.find("took far longer"), std::string::npos) << note;
    EXPECT_FALSE(outcomeOf(spiking(true), Random(seed)).probablyRegressed()) << seed;
  }
}

TEST(Judge, AnAddedWaitIsSeenInDuetsWhenSoloPairsAreNoisy) {
  const Comparison comparison = outcomeOf([](Sample& sample, double) {
    const bool isDelayed =
        sample.mode != Mode::Duet && sample.round < 8 && sample.round % 2 == sample.subject;
    // So that the duet needs more than its two solo pairs.
    sample.totals[metrics::cpu] = isDelayed && sample.round < 4 ? 1.1 : 1;
    sample.totals[metrics::blocked] = 0.2 * sample.subject + (isDelayed ? 0.5 : 0);
  });
  EXPECT_EQ(rowOf(comparison, "total", metrics::wall).verdict, Verdict::Regressed);
}

TEST(Judge, ALargeChangeIsReportedFromSoloPairs) {
  const Comparison comparison = outcomeOf([](Sample& sample, double) {
    const bool isDistorted = sample.mode == Mode::Duet && sample.subject == 1;
    sample.totals[metrics::cpu] = sample.subject == 0 ? 1 : isDistorted ? 5.3 : 6.7;
    report(sample, "after", isDistorted ? 0.065 : 0.1);
  });
  EXPECT_NEAR(std::exp(rowOf(comparison, "total").logRatio->value), 6.7, 1e-9);
  EXPECT_EQ(rowOf(comparison, "after").verdict, Verdict::Unchanged);
}

TEST(Judge, AnAddedWaitIsJudgedOnWallTime) {
  const Comparison comparison = outcomeOf(
      [](Sample& sample, double) {
        sample.totals[metrics::cpu] = 0.2;
        sample.totals[metrics::blocked] = 0.05 * sample.subject;
      },
      Random(1));
  EXPECT_EQ(rowOf(comparison, "total", metrics::wall).verdict, Verdict::Regressed);
  EXPECT_EQ(rowOf(comparison, "total", metrics::wall).mode, Mode::Interleaved);
  EXPECT_NE(rowOf(comparison, "total").verdict, Verdict::Regressed);
}

TEST(Judge, DuetsResumeOnceSoloPairsShowNoWait) {
  model::Run run = blankRun({"base", "head"}, 1, {100});
  simulate(
      run,
      [](Sample& sample, double) {
        sample.totals[metrics::cpu] = std::pow(1.01, sample.subject);
        sample.totals[metrics::blocked] = sample.mode == Mode::Duet ? 0.05 * sample.subject : 0;
      },
      Random(1));
  const Evidence evidence(run);
  const Track track = tracksOf(run).front();
  EXPECT_GT(evidence.rounds(track, Mode::Duet), 6U);
  EXPECT_EQ(rowOf(compareFirstTwo(run), "total").mode, Mode::Duet);
  EXPECT_EQ(compareFirstTwo(run).verdict(), Verdict::Unchanged);
}

TEST(Judge, AWallClockPhaseIsNeverJudgedFromADuet) {
  const Comparison comparison = outcomeOf([](Sample& sample, double) {
    sample.totals[metrics::cpu] = 1;
    report(sample, "pass", sample.mode == Mode::Duet ? 1 + sample.subject : 0.5, metrics::wall);
  });
  EXPECT_EQ(rowOf(comparison, "pass", metrics::wall).verdict, Verdict::Unchanged);
}

TEST(Judge, ShortAndOneSidedPhasesAreShownButNotJudged) {
  const Comparison comparison = outcomeOf([](Sample& sample, double) {
    sample.totals[metrics::cpu] = 1;
    report(sample, "short", 0.0001 + 0.001 * sample.subject);
    report(sample, "rest", -0.002);
    if (sample.subject == 1)
      report(sample, "new", 0.5);
  });
  EXPECT_EQ(comparison.verdict(), Verdict::Unchanged);
  EXPECT_EQ(comparison.unjudged.size(), 3U);
}

TEST(Judge, CountersFollowTheirDirectionAndMayStartAtZero) {
  const Comparison comparison = outcomeOf([](Sample& sample, double) {
    sample.totals[metrics::cpu] = 1;
    sample.readings = {
        {intern({"spills", metrics::counter, "", false, Precision::Exact}), 3.0 * sample.subject},
        {intern({"fused", metrics::counter, "", true, Precision::Exact}), 9.0 + sample.subject}};
  });
  EXPECT_EQ(rowOf(comparison, "spills", metrics::counter).verdict, Verdict::Regressed);
  EXPECT_EQ(rowOf(comparison, "fused", metrics::counter).verdict, Verdict::Improved);
}

TEST(Judge, TimeSumsOverShardsAndMemoryIsTheirMaximum) {
  model::Run run = blankRun({"base", "head"}, 1, {100}, 3);
  simulate(run, [](Sample& sample, double) {
    sample.totals[metrics::cpu] = 1 + sample.shard;
    sample.totals[metrics::memory] = 1e8 * (1 + sample.shard * sample.subject);
  });
  const Comparison comparison = compareFirstTwo(run);
  EXPECT_EQ(rowOf(comparison, "total").level[Head], 6);
  EXPECT_EQ(rowOf(comparison, "total", metrics::memory).level[Head], 3e8);
  EXPECT_EQ(rowOf(comparison, "total", metrics::memory).verdict, Verdict::Regressed);

  std::erase_if(run.samples, [](const Sample& sample) { return sample.shard == 2; });
  EXPECT_EQ(compareFirstTwo(run).verdict(), Verdict::Missing);
}

TEST(Judge, AFailureIsARegressionOnlyWhereBaseWorks) {
  const auto failing = [](const std::set<std::uint32_t>& subjects, Status status) {
    return outcomeOf([&](Sample& sample, double) {
             sample.totals[metrics::cpu] = 1;
             sample.status = subjects.contains(sample.subject) ? status : Status::Ok;
           })
        .verdict();
  };
  EXPECT_EQ(failing({1}, Status::WrongAnswer), Verdict::Regressed);
  EXPECT_EQ(failing({0}, Status::Failed), Verdict::Failed);
  EXPECT_EQ(failing({0, 1}, Status::Failed), Verdict::Failed);
  EXPECT_EQ(failing({1}, Status::Unreadable), Verdict::Failed);
}

TEST(Judge, ALadderEndsAtATimeout) {
  const Comparison comparison = outcomeOf(
      [](Sample& sample, double size) {
        sample.totals[metrics::cpu] = size;
        if (sample.subject == 1 && size >= 20)
          sample.status = Status::Timeout;
      },
      std::nullopt, {10, 20, 40});
  const auto at = [&](std::uint64_t size) {
    return *std::ranges::find(comparison.rows, size, &Row::size);
  };
  EXPECT_EQ(at(20).verdict, Verdict::Regressed);
  EXPECT_TRUE(at(20).lowerBound[Head]);
  EXPECT_EQ(at(40).verdict, Verdict::Missing);
}

TEST(Judge, QuadraticGrowthIsAScalingRegressionInRecordedNoise) {
  for (int seed = 0; seed < 20; ++seed) {
    const Comparison comparison = outcomeOf(
        [](Sample& sample, double size) {
          sample.totals[metrics::cpu] = 0.1 + 0.15 * std::pow(size / 1000, 1 + sample.subject);
        },
        Random(seed), {1000, 2000, 4000});
    EXPECT_EQ(comparison.scaling.at(0).verdict, Verdict::Regressed) << seed;
  }
}

TEST(Judge, UnequalShardsDoNotBendALadder) {
  model::Run run = blankRun({"base", "head"}, 1, {1000, 2000, 4000}, 2);
  simulate(run, [](Sample& sample, double size) {
    const double share = size / 8000;
    sample.totals[metrics::cpu] = size * (sample.shard == 0 ? share : 1 - share);
  });
  const ScalingRow row = compareFirstTwo(run).scaling.at(0);
  EXPECT_NEAR(row.headExponent.value_or(0), 1, 0.01);
  EXPECT_FALSE(row.superlinear);
}

TEST(Judge, AnUnsureLadderGetsMoreRounds) {
  const Comparison comparison = outcomeOf(
      [](Sample& sample, double size) {
        const double jitter = 1 + 0.2 * std::sin(sample.round + size);
        sample.totals[metrics::cpu] =
            sample.subject == 0 ? 1 + size : (5 + 5 * std::pow(size, 1.4)) * jitter;
      },
      std::nullopt, {4, 8, 16});
  EXPECT_EQ(comparison.scaling.at(0).verdict, Verdict::Regressed);
  EXPECT_GT(rowOf(comparison, "total").samples, 6U);
}

TEST(Judge, ACheapPhaseThatTurnsQuadraticIsFlagged) {
  for (const double baseSeconds : {1e-5, 2e-3}) {
    const Comparison comparison = outcomeOf(
        [&](Sample& sample, double size) {
          sample.totals[metrics::cpu] = 100;
          report(sample, "pass",
                 sample.subject == 0 ? baseSeconds * size / 1000 : size * size / 1e6);
        },
        std::nullopt, {1000, 2000, 4000});
    const ScalingRow& row = comparison.scaling.back();
    EXPECT_EQ(row.series->phase, "pass");
    EXPECT_TRUE(row.superlinear);
    EXPECT_EQ(row.verdict, baseSeconds > 1e-3 ? Verdict::Regressed : Verdict::Inconclusive);
  }
}

TEST(Judge, ReversesAndChainsPairs) {
  model::Run run = blankRun({"a", "b", "c"}, 1, {100});
  simulate(run, slowerBy(2));
  const Evidence evidence(run);
  const Comparison reversed = compare({&evidence, 2}, {&evidence, 0});
  EXPECT_EQ(reversed.verdict(), Verdict::Improved);
  EXPECT_NEAR(rowOf(reversed, "total").logRatio->value, std::log(0.25), 1e-9);
  const Comparison chained = compare({&evidence, 1}, {&evidence, 2});
  EXPECT_EQ(chained.basis, Basis::Chained);
  EXPECT_NEAR(rowOf(chained, "total").logRatio->value, std::log(2), 1e-9);
}

TEST(Judge, UnpairedRunsAllowForDriftAndNeedLikeMachinesAndWork) {
  const auto verdictOf = [](double seconds, std::uint64_t machine, const char* command) {
    std::array runs{blankRun({"old"}, 1, {100}), blankRun({"new"}, 1, {100})};
    simulate(runs[0], slowerBy(1));
    simulate(runs[1], [&](Sample& sample, double) { sample.totals[metrics::cpu] = seconds; });
    runs[0].machines = {{.key = 1}};
    runs[1].machines = {{.key = machine}};
    runs[1].workloads[0].command = command;
    const Evidence base(runs[0]);
    const Evidence head(runs[1]);
    return compare({&base, 0}, {&head, 0}).verdict();
  };
  EXPECT_EQ(verdictOf(1.2, 1, ""), Verdict::Inconclusive);
  EXPECT_EQ(verdictOf(3, 1, ""), Verdict::Regressed);
  EXPECT_EQ(verdictOf(3, 1, "--verify-each"), Verdict::Missing);
  EXPECT_THROW(verdictOf(3, 2, ""), InputError);
}

TEST(Judge, CyclesAreJudgedAndCheckedLikeCpuTime) {
  model::Run run = blankRun({"a", "b"}, 1, {100});
  run.workloads[0].metric = Metric("cycles");
  simulate(run, [](Sample& sample, double) {
    sample.totals[metrics::cpu] = 1;
    sample.totals[Metric("cycles")] = sample.subject == 1 && sample.mode != Mode::Duet ? 2e9 : 1e9;
  });
  const Row row = rowOf(compareFirstTwo(run), "total", Metric("cycles"));
  EXPECT_EQ(row.verdict, Verdict::Regressed);
  EXPECT_EQ(row.mode, Mode::Interleaved);
}

TEST(Judge, ACoarseTimerGivesNoVerdictOnOneTick) {
  const auto verdictOf = [](double base, double head) {
    model::Run run = blankRun({"a", "b"}, 1, {100});
    run.workloads[0].maxSamples = 6;
    simulate(run, [&](Sample& sample, double) {
      sample.totals[metrics::cpu] = 1;
      sample.readings = {{intern({.phase = "pass", .unit = "s", .tickSeconds = 0.01}),
                          sample.subject == 0 ? base : head}};
    });
    const Comparison comparison = compareFirstTwo(run);
    return comparison.unjudged.empty() ? rowOf(comparison, "pass").verdict : std::nullopt;
  };
  EXPECT_EQ(verdictOf(0.01, 0.02), std::nullopt);
  EXPECT_EQ(verdictOf(0.11, 0.12), Verdict::Inconclusive);
  EXPECT_EQ(verdictOf(0.11, 0.11), Verdict::Inconclusive);
  EXPECT_EQ(verdictOf(0.2, 0.4), Verdict::Regressed);
}

} // namespace
} // namespace irfarm::judge
