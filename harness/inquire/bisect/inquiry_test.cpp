#include "harness/base/support/error.h"
#include "harness/inquire/bisect/inquiry.h"
#include "harness/lab/simulated_lab.h"

#include <gmock/gmock.h>

namespace irfarm::bisect {
namespace {

using lab::Patch;

class Inquiring : public testing::TestWithParam<int> {
protected:
  Inquiring() { labs.emplace_back(project); }

  /// Returns the last.
  std::string commit(int count, const Patch& patch = {}) {
    while (count-- > 0)
      project->commit(patch);
    return project->head;
  }
  Inquiry ask() {
    return inquire(labs, *project, *project->find(good), *project->find(project->head), {});
  }

  lab::SimulatedLab* project = new lab::SimulatedLab(Random(GetParam()));
  std::vector<std::unique_ptr<lab::Lab>> labs;
  std::string good = project->head;
};

TEST_P(Inquiring, NamesTheCommitThatAddedFivePercent) {
  commit(3 + 5 * GetParam());
  const std::string culprit = commit(1, {Patch::Kind::Slows, 1, 1.05});
  commit(30);
  const Bisection found = ask().bisection.value();
  ASSERT_TRUE(found.culprit());
  EXPECT_EQ(found.culprit()->hash, culprit);
  EXPECT_EQ(found.target.workload, "b");
  EXPECT_LE(found.probes, 16U);
}

TEST_P(Inquiring, BlamesNobodyForNoise) {
  commit(40);
  EXPECT_FALSE(ask().bisection);
  EXPECT_EQ(project->requests.size(), 1U);
}

TEST_P(Inquiring, NamesAllThatABrokenBuildHides) {
  commit(10);
  const std::vector hidden{commit(1, {Patch::Kind::BreaksBuild}),
                           commit(1, {Patch::Kind::Slows, 0, 1.3}),
                           commit(1, {Patch::Kind::MendsBuild})};
  commit(10);
  std::vector<std::string> named;
  for (const git::Commit& each : ask().bisection.value().candidates())
    named.push_back(each.hash);
  EXPECT_EQ(named, hidden);
}

TEST_P(Inquiring, SaysWhatElseRegressed) {
  commit(1, {Patch::Kind::Slows, 0, 1.3});
  commit(5);
  commit(1, {Patch::Kind::Slows, 2, 1.3});
  const Inquiry inquiry = ask();
  EXPECT_THAT((std::vector{inquiry.bisection.value().target.workload, inquiry.others.at(0)}),
              testing::UnorderedElementsAre("a", "c"));
}

INSTANTIATE_TEST_SUITE_P(Seeds, Inquiring, testing::Range(0, 4));

} // namespace

} // namespace irfarm::bisect
