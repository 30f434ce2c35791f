#include "harness/base/support/text.h"
#include "harness/inquire/history/simulated_store.h"
#include "harness/report/history_report.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace irfarm::history {
namespace {

using namespace model;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class PairedTest : public testing::Test {
protected:
  PairedTest() {
    store.cost = [this](Sample& sample, const Subject& subject) {
      sample.machineKey = machine;
      sample.totals[metrics::cpu] = static_cast<double>(machine);
      for (const auto& [depth, factor] : steps)
        sample.totals[metrics::cpu] *= subject.depth >= depth ? factor : 1;
      sample.totals[metrics::cpu] *= subject.title.ends_with("main") ? 1 : 1.5;
    };
  }

  /// One for every ten commits.
  void nights(std::uint64_t first, std::uint64_t last) {
    for (std::uint64_t depth = first; depth < last; depth += 10)
      store.addCommits(Purpose::Night, {depth, depth + 10});
  }

  Line line() const { return store.history().lines.at(0); }

  /// Each as "confirmed step 20-30 +5%", with the depths of its two commits.
  std::vector<std::string> changes() const {
    const Line all = line();
    std::vector<std::string> texts;
    texts.reserve(all.changes.size());
    for (const Change& each : all.changes)
      texts.push_back(fmt::format(
          "{} {} {}-{}{}", std::array{"confirmed", "unconfirmed", "refuted"}[int(each.status)],
          std::array{"step", "creep", "failure"}[int(each.kind)], all.points[each.from].depth,
          all.points[each.to].depth,
          each.logRatio ? fmt::format(" {:+.0f}%", 100 * std::expm1(each.logRatio->value)) : ""));
    return texts;
  }

  TempFolder folder;
  SimulatedStore store{folder.path()};
  std::map<std::uint64_t, double> steps; ///< The factor that the commit at each depth brings.
  std::uint64_t machine = 1;
};

TEST_F(PairedTest, UnlikeNodesShowNoStep) {
  steps = {{25, 1.05}};
  for (std::uint64_t depth = 10; depth < 50; depth += 10, ++machine)
    nights(depth, depth + 10);
  EXPECT_THAT(changes(), ElementsAre("confirmed step 20-30 +5%"));
  const std::vector<Level> levels = line().series.at(0).stretches.at(0);
  EXPECT_NEAR(levels.at(4).value / levels.at(0).value, 1.05, 1e-9);
}

TEST_F(PairedTest, AHugeStepMasksNoOtherInRecordedNoise) {
  store.noise = Random(1);
  steps = {{55, 8}, {155, 1.05}};
  nights(10, 200);
  store.addCommits(Purpose::Anchor, {10, 200});
  EXPECT_THAT(changes(),
              ElementsAre(HasSubstr("confirmed step 150-160"), HasSubstr("confirmed step 50-60")));
}

TEST_F(PairedTest, AnAnchorCatchesCreepThatNoNightSees) {
  steps = {{20, 1.01}, {30, 1.01}, {40, 1.01}, {50, 1.01}};
  nights(10, 50);
  EXPECT_FALSE(store.history().alarms());
  store.addCommits(Purpose::Anchor, {10, 50});
  EXPECT_THAT(changes(), ElementsAre("confirmed creep 10-50 +4%"));
}

TEST_F(PairedTest, AnAnchorSettlesAnInconclusiveNight) {
  steps = {{25, 1.05}};
  nights(10, 20);
  const SimulatedStore::Cost steady = store.cost;
  store.cost = [&](Sample& sample, const Subject& subject) {
    steady(sample, subject);
    sample.totals[metrics::cpu] *= sample.subject == sample.round % 2 ? 1.1 : 1;
  };
  store.plan.workloads[0].maxSamples = 6;
  nights(20, 30);
  EXPECT_FALSE(store.history().alarms());
  store.cost = steady;
  nights(30, 40);
  store.addCommits(Purpose::Anchor, {10, 40});
  EXPECT_THAT(changes(), ElementsAre("confirmed step 20-30 +5%"));
}

TEST_F(PairedTest, AnAnchorCorrectsErrorsThatPiledUp) {
  for (std::uint64_t depth = 20; depth <= 110; depth += 10)
    steps[depth] = 1.01;
  nights(10, 110);
  EXPECT_THAT(changes(), ElementsAre("unconfirmed creep 10-110 +10%"));
  steps.clear();
  store.addCommits(Purpose::Anchor, {10, 110});
  EXPECT_THAT(changes(), IsEmpty());
}

TEST_F(PairedTest, AConfirmationNarrowsANightToItsCulprit) {
  steps = {{25, 1.05}};
  nights(10, 40);
  store.addCommits(Purpose::Probe, {20, 27});
  store.addCommits(Purpose::Confirm, {24, 25});
  EXPECT_THAT(changes(), ElementsAre("confirmed step 24-25 +5%"));
  EXPECT_THAT(report::historyText(store.history(), {}), HasSubstr("Commit 25 of main"));
}

TEST_F(PairedTest, WhatACulpritDoesNotExplainStillAlarms) {
  steps = {{25, 1.03}, {28, 1.06}};
  nights(10, 40);
  store.addCommits(Purpose::Confirm, {24, 25});
  Acknowledgements(folder.path()).add({madeUpCommit(25).commit});
  EXPECT_THAT(changes(), ElementsAre("confirmed step 20-30 +6%", "confirmed step 24-25 +3%"));
  EXPECT_TRUE(store.history().alarms());
}

TEST_F(PairedTest, ALaterPairRefutes) {
  steps = {{25, 1.05}};
  nights(10, 40);
  steps.clear();
  store.addCommits(Purpose::Confirm, {20, 30});
  EXPECT_THAT(changes(), ElementsAre("refuted step 20-30 +5%"));
  EXPECT_FALSE(store.history().alarms());
}

TEST_F(PairedTest, AStepInARangeIsUnconfirmedUntilItsCommitsArePaired) {
  steps = {{4, 1.05}};
  store.addCommits(Purpose::Run, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(changes(), ElementsAre("unconfirmed step 3-4 +5%", "confirmed step 1-4 +5%"));
  const Unconfirmed pair = unconfirmed(store.history()).at(0);
  EXPECT_EQ(pair.base, madeUpCommit(3).commit);
  EXPECT_THAT(pair.workloads, ElementsAre("w0"));
  store.addCommits(Purpose::Run, {4, 3});
  EXPECT_THAT(changes(), ElementsAre("confirmed step 3-4 +5%"));
  EXPECT_THAT(unconfirmed(store.history()), IsEmpty());
}

TEST_F(PairedTest, OtherBranchesAndUncommittedWorkStayOut) {
  nights(10, 30);
  store.add(Purpose::Night, {madeUpCommit(30), madeUpCommit(45, "rebased")});
  store.add(Purpose::Night, {madeUpCommit(45, "rebased"), madeUpCommit(40)});
  store.add(Purpose::Run, {madeUpCommit(20), madeUpCommit(21, "side")});
  store.add(Purpose::Run, {madeUpCommit(40), madeUpCommit(0, "work")});
  EXPECT_THAT(changes(), IsEmpty());
  EXPECT_EQ(line().points.size(), 4U);
  EXPECT_THAT(line().gaps, IsEmpty());
}

TEST_F(PairedTest, AGapIsNamedAndBridgedOnlyOnLikeMachines) {
  steps = {{25, 4}};
  nights(10, 20);
  nights(30, 40);
  EXPECT_EQ(line().gaps.size(), 1U);
  EXPECT_THAT(changes(), ElementsAre("unconfirmed step 20-30 +300%"));
  machine = 2;
  nights(30, 40);
  EXPECT_THAT(changes(), IsEmpty());
}

TEST_F(PairedTest, AChangedCommandStartsAnewAndRepeatsNoStep) {
  steps = {{15, 1.05}};
  nights(10, 30);
  store.plan.workloads[0].command = "another";
  nights(30, 40);
  store.addCommits(Purpose::Anchor, {10, 40});
  EXPECT_EQ(line().series.at(0).stretches.size(), 2U);
  EXPECT_THAT(line().gaps.at(0).workloads, ElementsAre("w0"));
  EXPECT_THAT(changes(), ElementsAre("confirmed step 10-20 +5%"));
}

TEST_F(PairedTest, AnExactCounterMayStartAtZero) {
  store.cost = [](Sample& sample, const Subject& subject) {
    sample.totals[metrics::cpu] = 1;
    sample.readings = {{intern({"spills", metrics::counter, "", false, Precision::Exact}),
                        subject.depth > 20 ? 7.0 : 0.0}};
  };
  nights(10, 50);
  store.addCommits(Purpose::Anchor, {10, 50});
  EXPECT_THAT(changes(), ElementsAre("confirmed step 20-30"));
  EXPECT_THAT(line().changes.at(0).level, ElementsAre(0, 7));
}

TEST_F(PairedTest, ACaseThatBreaksIsOneRegression) {
  store.cost = [](Sample& sample, const Subject& subject) {
    sample.totals[metrics::cpu] = 1;
    sample.status = subject.depth > 20 ? model::Status::Failed : model::Status::Ok;
  };
  nights(10, 40);
  store.addCommits(Purpose::Anchor, {10, 40});
  EXPECT_THAT(changes(), ElementsAre("confirmed failure 20-30"));
}

TEST_F(PairedTest, AnAcknowledgementOfOneCommitDoesNotAcceptItsRange) {
  steps = {{25, 1.05}, {35, 1 / 1.05}};
  nights(10, 50);
  EXPECT_EQ(line().changes.at(1).undoneAt, 3U);
  Acknowledgements acknowledged(folder.path());
  acknowledged.add({.commit = madeUpCommit(20).commit, .depth = 20});
  acknowledged.add({.commit = madeUpCommit(25).commit, .only = "other", .depth = 25});
  EXPECT_TRUE(store.history().alarms());
  acknowledged.add({.commit = madeUpCommit(25).commit, .depth = 25});
  acknowledged.add({.commit = madeUpCommit(30).commit, .depth = 30});
  EXPECT_TRUE(store.history().alarms());
  acknowledged.add({.commit = madeUpCommit(30).commit,
                    .only = "w*/100",
                    .depth = 30,
                    .from = madeUpCommit(20).commit,
                    .fromDepth = 20});
  EXPECT_FALSE(store.history().alarms());
}

TEST_F(PairedTest, AnAcknowledgementAcceptsCreepOnlyUpToItsCommit) {
  for (std::uint64_t depth = 20; depth <= 110; depth += 10)
    steps[depth] = 1.01;
  nights(10, 110);
  store.addCommits(Purpose::Anchor, {10, 110});
  Acknowledgements acknowledged(folder.path());
  acknowledged.add({.commit = madeUpCommit(45).commit, .depth = 45});
  EXPECT_TRUE(store.history().alarms());
  acknowledged.add({.commit = madeUpCommit(100).commit, .depth = 100});
  EXPECT_FALSE(store.history().alarms());
}

TEST_F(PairedTest, NightsInFreshShallowClonesFormOneLine) {
  store.cost = [](Sample& sample, const Subject& subject) {
    sample.totals[metrics::cpu] = subject.title < "Commit 23" ? 1 : 1.05;
  };
  for (const auto& [base, head] : {std::pair(10, 11), {11, 20}, {20, 29}, {29, 30}}) {
    std::vector subjects{madeUpCommit(base), madeUpCommit(head)};
    for (Subject& subject : subjects)
      subject.depth -= head - 10;
    store.add(Purpose::Night, subjects);
  }
  const Line all = line();
  std::vector<std::uint64_t> distances(all.points.size());
  std::ranges::transform(all.points, distances.begin(), [&](const Point& point) {
    return point.position - all.points[0].position;
  });
  ASSERT_THAT(distances, ElementsAre(0, 1, 10, 19, 20));
  EXPECT_TRUE(all.isOneCommit(3, 4));
  ASSERT_EQ(all.changes.size(), 1U);
  EXPECT_EQ(all.changes[0].to, 3U);
  EXPECT_FALSE(all.isOneCommit(2, 3));
}

TEST_F(PairedTest, TextFitsWhateverTheNames) {
  steps = {{25, 1.05}};
  store.plan.workloads[0].name = "\x1b[2J" + std::string(150, 'w') + "é";
  nights(10, 30);
  const std::string text = report::historyText(store.history(), {.showAll = true});
  EXPECT_EQ(text.find('\x1b'), std::string::npos);
  for (const std::string_view row : split(text, '\n'))
    EXPECT_LE(displayWidth(row), 100U) << row;
}

} // namespace
} // namespace irfarm::history
