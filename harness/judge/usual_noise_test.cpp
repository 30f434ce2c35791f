#include "harness/judge/usual_noise.h"

#include "harness/judge/simulation.h"

#include <cmath>
#include <gtest/gtest.h>

namespace irfarm::judge {
namespace {

using namespace model;
using stats::Verdict;

/// The standard deviations of a duet's ratio, and of the machine's speed.
struct Noise {
  double spread;
  double drift;
};
constexpr Noise quiet{0.002, 0.01};

model::Run fineRun() {
  model::Run run = blankRun({"base", "head"}, 1, {100});
  run.workloads[0].threshold = 0.005;
  run.workloads[0].minSamples = 3;
  return run;
}

void measure(model::Run& run, double ratio, Noise noise, Random& random) {
  const auto normal = [&] {
    double sum = -6;
    for (int term = 0; term < 12; ++term)
      sum += static_cast<double>(random.below(1000)) / 999;
    return sum;
  };
  double speed = 1;
  simulate(run, [&](Sample& sample, double) {
    if (sample.subject == 0)
      speed = std::exp(noise.drift * normal());
    sample.totals[metrics::cpu] =
        sample.subject == 0 ? speed : speed * ratio * std::exp(noise.spread * normal());
    sample.writes = Writes::Private;
    sample.fitsCache = true;
  });
}

/// A run that is planned after five quiet ones.
model::Run informedRun(Random& random) {
  model::Run planned = fineRun();
  for (int count = 0; count < 5; ++count) {
    model::Run earlier = fineRun();
    earlier.workloads[0].minSamples = 6;
    measure(earlier, 1, quiet, random);
    learnUsualNoise(planned, earlier);
  }
  return planned;
}

std::uint32_t duetsOf(const model::Run& run) {
  return Evidence(run).rounds(tracksOf(run).front(), Mode::Duet);
}

TEST(UsualNoise, SavesAQuarterOfTheDuets) {
  Random random(1);
  std::array<std::uint32_t, 2> duets{};
  for (int count = 0; count < 100; ++count)
    for (const bool isInformed : {false, true}) {
      model::Run run = isInformed ? informedRun(random) : fineRun();
      measure(run, 1.01, quiet, random);
      EXPECT_EQ(compareFirstTwo(run).verdict(), Verdict::Regressed);
      duets.at(isInformed) += duetsOf(run);
    }
  EXPECT_LT(duets[1], 0.75 * duets[0]);
}

TEST(UsualNoise, ThatNoLongerHoldsRaisesNoAlarms) {
  Random random(2);
  const model::Run informed = informedRun(random);
  int alarms = 0;
  for (const Noise noise : {quiet, Noise{0.005, 0.01}, Noise{0.01, 0.05}, Noise{0.03, 0.1}})
    for (int count = 0; count < 250; ++count) {
      model::Run run = informed;
      measure(run, 1, noise, random);
      alarms += compareFirstTwo(run).verdict() == Verdict::Regressed;
    }
  EXPECT_LE(alarms, 2);
}

TEST(UsualNoise, ComesOnlyFromTheSameWork) {
  Random random(3);
  model::Run earlier = fineRun();
  earlier.workloads[0].minSamples = 60;
  measure(earlier, 1, quiet, random);
  model::Run planned = fineRun();
  planned.workloads[0].command = "other";
  EXPECT_TRUE(learnUsualNoise(planned, earlier));
  EXPECT_EQ(planned.cases[0].usualFreedom, 0);
  planned = fineRun();
  EXPECT_FALSE(learnUsualNoise(planned, earlier));
  EXPECT_NEAR(planned.cases[0].usualSpread, quiet.spread, quiet.spread / 3);
}

TEST(Sampling, StopsBetweenLooksWhenAVerdictIsNear) {
  Random random(4);
  int between = 0;
  for (int count = 0; count < 20; ++count) {
    model::Run run = fineRun();
    measure(run, 1.01, {0.008, 0.01}, random);
    between += !std::ranges::binary_search(stats::looks(3, 60), duetsOf(run));
  }
  EXPECT_GE(between, 5);
}

} // namespace
} // namespace irfarm::judge
