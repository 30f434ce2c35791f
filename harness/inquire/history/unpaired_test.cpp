#include "harness/inquire/history/simulated_store.h"

#include <gmock/gmock.h>

namespace irfarm::history {
namespace {

using namespace model;

class UnpairedTest : public testing::Test {
protected:
  void measure(double seconds, Subject subject = {"imported"}, std::uint64_t machine = 1) {
    store.cost = [=](Sample& sample, const Subject&) {
      sample.totals[metrics::cpu] = seconds;
      sample.machineKey = machine;
    };
    store.add(Purpose::Run, {std::move(subject)});
  }

  TempFolder folder;
  SimulatedStore store{folder.path()};
};

TEST_F(UnpairedTest, DatesOrderWhatGitCannot) {
  for (const int day : {9, 2, 7, 4, 5, 6, 3, 8, 1, 0})
    measure(day < 6 ? 1 : 1.1,
            {.name = "imported", .commit = "label " + std::to_string(day), .date = 1.0 * day});
  const History history = store.history();
  const Line& line = history.lines.at(0);
  EXPECT_EQ(line.order, Order::Date);
  ASSERT_EQ(line.changes.size(), 1U);
  EXPECT_EQ(line.points[line.changes[0].to].commit, "label 6");
  EXPECT_EQ(line.changes[0].status, Status::Unconfirmed);
  EXPECT_TRUE(unconfirmed(history).empty());
}

TEST_F(UnpairedTest, EachTypeOfMachineHasItsOwnLine) {
  for (int run = 0; run < 12; ++run)
    measure(run < 6 ? 1 : 3, {"imported"}, run < 6 ? 1 : 2);
  const History history = store.history();
  ASSERT_EQ(history.lines.size(), 2U);
  for (const Line& line : history.lines) {
    EXPECT_EQ(line.order, Order::Run);
    EXPECT_EQ(line.points.size(), 6U);
    EXPECT_TRUE(line.changes.empty());
  }
}

TEST_F(UnpairedTest, APhaseTooShortForItsTimerHasNoStep) {
  for (int run = 0; run < 12; ++run) {
    store.cost = [=](Sample& sample, const Subject&) {
      const double jitter = 1 + 1e-3 * sample.round;
      sample.totals[metrics::cpu] = 1;
      sample.readings = {{intern({"short", metrics::cpu, "s"}), jitter * (run < 6 ? 1e-6 : 1e-4)},
                         {intern({"long", metrics::cpu, "s"}), jitter * (run < 6 ? 1e-4 : 1e-2)}};
    };
    store.add(Purpose::Run, {{"imported"}});
  }
  const Line line = store.history().lines.at(0);
  ASSERT_EQ(line.changes.size(), 1U);
  EXPECT_EQ(line.series[line.changes[0].series].measure->phase, "long");
}

TEST_F(UnpairedTest, ChangedWorkIsNoStep) {
  measure(1);
  store.plan.workloads[0].input = "larger";
  measure(10);
  const Line line = store.history().lines.at(0);
  EXPECT_TRUE(line.changes.empty());
  EXPECT_EQ(line.gaps.size(), 1U);
}

} // namespace
} // namespace irfarm::history
