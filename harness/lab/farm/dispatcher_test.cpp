#include "harness/base/support/error.h"
#include "harness/base/support/random.h"
#include "harness/lab/farm/dispatcher.h"

#include <algorithm>
#include <gtest/gtest.h>

namespace irfarm::farm {
namespace {

using namespace model;
using Assignment = Dispatcher::Assignment;

class DispatcherTest : public testing::Test {
protected:
  DispatcherTest() {
    workload.measure.maxSamples = 6;
    workload.measure.pairing = suite::Pairing::Interleaved;
  }

  void start(std::size_t ranks, const std::vector<std::uint32_t>& cores, double memory = 1e12) {
    experiment = plan::makeExperiment({.subjects = {{"a"}, {"b"}}, .workloads = {workload}},
                                      plan::ExperimentSpec());
    const Resources resources(std::vector(
        ranks, measure::NodeShare{.cores = cores, .gpus = {{"0", "a"}}, .memoryBytes = memory}));
    requireRoom(experiment, resources);
    evidence.emplace(experiment.run);
    dispatcher.emplace(experiment, *evidence, resources);
  }

  void finish(const Assignment& assignment) {
    const measure::Task& task = assignment.task;
    for (std::uint32_t round = task.firstRound; round < task.firstRound + task.rounds; ++round) {
      ++timesDone[{task.track.caseIndex, task.shard, round}];
      for (const std::uint32_t subject : {0, 1})
        experiment.run.samples.push_back({.caseIndex = task.track.caseIndex,
                                          .head = 1,
                                          .mode = task.mode,
                                          .round = round,
                                          .shard = task.shard,
                                          .subject = subject,
                                          .totals = {{metrics::cpu, 1}}});
    }
    evidence->update();
    dispatcher->complete(assignment.rank, task.rounds, 0.1 * task.rounds);
  }

  suite::WorkloadSpec workload{{.generator = "chains"}, "w", {}, {100, 200}, 5, {"true"}};
  plan::Experiment experiment;
  std::optional<judge::Evidence> evidence;
  std::optional<Dispatcher> dispatcher;
  std::map<std::array<std::uint32_t, 3>, int> timesDone;
};

TEST_F(DispatcherTest, DoesEveryPairOnceFirstPairsFirstAndNeverSharesACore) {
  start(16, {0, 1, 2});
  Random random(1);
  std::vector<Assignment> running;
  std::size_t started = 0;
  while (!dispatcher->isDone()) {
    for (const Assignment& each : dispatcher->assign(0)) {
      EXPECT_EQ(each.task.firstRound == 0, started++ < 10);
      for (const Assignment& other : running)
        EXPECT_NE(other.task.cores, each.task.cores);
      running.push_back(each);
    }
    ASSERT_FALSE(running.empty());
    std::swap(running[random.below(running.size())], running.back());
    finish(running.back());
    running.pop_back();
  }
  EXPECT_EQ(timesDone.size(), 2U * 5 * 6);
  for (const auto& [pair, times] : timesDone)
    EXPECT_EQ(times, 1);
}

TEST_F(DispatcherTest, RanksWaitForMemory) {
  workload.sizes = {50'000'000};
  start(4, {0, 1, 2, 3}, 16e9);
  EXPECT_EQ(dispatcher->assign(0).size(), 2U);
}

TEST_F(DispatcherTest, ADuetThatWouldNotFitIsInterleaved) {
  workload.sizes = {50'000'000};
  workload.measure.pairing = suite::Pairing::Auto;
  const auto takesDuets = [&](double memory) {
    start(1, {0}, memory);
    while (!dispatcher->isDone())
      finish(dispatcher->assign(0).at(0));
    return std::ranges::count(experiment.run.samples, Mode::Duet, &Sample::mode) > 0;
  };
  EXPECT_TRUE(takesDuets(16e9));
  EXPECT_FALSE(takesDuets(10e9));
}

TEST(Resources, SiblingThreadsAreOneCore) {
  const measure::NodeShare node{.cores = {0, 1, 2, 3}, .physicalCores = {0, 1, 0, 1}};
  Resources resources(std::vector(4, node));
  EXPECT_EQ(resources.width(), 2U);
  EXPECT_EQ(resources.acquire(0, {}).value_or(Grant()).cores, std::vector{0U});
  EXPECT_EQ(resources.acquire(1, {}).value_or(Grant()).cores, std::vector{1U});
  EXPECT_FALSE(resources.acquire(2, {}));
}

TEST(Resources, AControlGroupsQuotaLimitsTheTasks) {
  Resources resources(std::vector(4, measure::NodeShare{.cores = {0, 1, 2, 3}, .coreQuota = 1}));
  EXPECT_EQ(resources.width(), 1U);
  EXPECT_EQ(resources.severalCores(), 1U);
  EXPECT_TRUE(resources.acquire(0, {}));
  EXPECT_FALSE(resources.acquire(1, {}));
}

TEST_F(DispatcherTest, AGpuServesOneTaskAndAMissingOneIsAnError) {
  workload.gpus = 1;
  start(2, {0, 1});
  EXPECT_EQ(dispatcher->assign(0).size(), 1U);
  workload.gpus = 2;
  EXPECT_THROW(start(2, {0, 1}), InputError);
}

TEST(Resources, GpusOfOneNameAreToldApartByTheirIds) {
  Resources resources({{.cores = {0}, .gpus = {{"0", "a"}}},
                       {.cores = {1}, .gpus = {{"0", "b"}}},
                       {.cores = {2}, .gpus = {{"1", "a"}}}});
  const std::optional<Grant> first = resources.acquire(0, {.gpus = 1});
  ASSERT_TRUE(first);
  EXPECT_TRUE(resources.acquire(1, {.gpus = 1}));
  EXPECT_FALSE(resources.acquire(2, {.gpus = 1}));
  resources.release(0, *first);
  EXPECT_TRUE(resources.acquire(2, {.gpus = 1}));
}

TEST_F(DispatcherTest, ASilentRanksWorkGoesToAnother) {
  start(2, {0, 1});
  std::vector<Assignment> running = dispatcher->assign(0);
  EXPECT_TRUE(dispatcher->expireLeases(10).empty());
  EXPECT_EQ(dispatcher->expireLeases(1e6), std::vector{1U});
  for (; !running.empty(); running = dispatcher->assign(1e6))
    finish(running.front());
  EXPECT_TRUE(dispatcher->isDone());
  EXPECT_EQ(timesDone.size(), 2U * 5 * 6);
}

TEST_F(DispatcherTest, ALostRankGetsNothingMoreAndFreesItsCore) {
  start(3, {0, 1});
  std::vector<Assignment> running = dispatcher->assign(0);
  ASSERT_EQ(running.size(), 2U);
  dispatcher->lose(running.back().rank);
  const std::uint32_t lost = running.back().rank;
  running.back() = dispatcher->assign(0).at(0);
  for (; !running.empty(); running = dispatcher->assign(0))
    for (const Assignment& each : running) {
      EXPECT_NE(each.rank, lost);
      finish(each);
    }
  EXPECT_TRUE(dispatcher->isDone());
  EXPECT_EQ(timesDone.size(), 2U * 5 * 6);
  for (const auto& [pair, times] : timesDone)
    EXPECT_EQ(times, 1);
}

} // namespace
} // namespace irfarm::farm
