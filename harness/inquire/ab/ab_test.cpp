#include "harness/inquire/ab/ab.h"
#include "harness/inquire/ab/shell_line.h"
#include "harness/lab/simulated_lab.h"

#include <gtest/gtest.h>

namespace irfarm::ab {
namespace {

using stats::Verdict;

lab::SimulatedLab labWith(double factor) {
  lab::SimulatedLab lab(Random(1));
  lab.ownSubjects.push_back(lab.head);
  lab.commit({lab::Patch::Kind::Slows, 0, factor});
  lab.ownSubjects.push_back(lab.head);
  return lab;
}

TEST(Ab, MeasuresOnceWhenThatDecides) {
  for (const auto& [factor, verdict] :
       {std::pair(1.05, Verdict::Regressed), {0.9, Verdict::Improved}}) {
    lab::SimulatedLab lab = labWith(factor);
    EXPECT_EQ(compareCommands(lab, {}).at(0).comparison.rows.at(0).verdict, verdict);
    EXPECT_EQ(lab.requests.size(), 1U);
  }
}

/// A lab whose first run leaves the question open.
struct UnsureLab : lab::Lab {
  std::shared_ptr<const model::Run> measure(const std::vector<git::Commit>&,
                                            const lab::Request& request) override {
    return real.measure({}, {.maxSamples = std::max(request.maxSamples, 1U)});
  }
  std::string variant() const override { return ""; }
  std::size_t width() const override { return 1; }
  void say(const std::string&) override {}

  lab::SimulatedLab real = labWith(1.05);
};

TEST(Ab, TakesMorePairsOnlyWhileTheyAreQuickAndUnlimited) {
  UnsureLab lab;
  EXPECT_EQ(compareCommands(lab, {}).at(0).comparison.verdict(), Verdict::Regressed);
  EXPECT_EQ(compareCommands(lab, {.measure = {.maxSamples = 1}}).at(0).comparison.verdict(),
            Verdict::Inconclusive);
  lab.real.secondsPerRun = 5;
  EXPECT_EQ(compareCommands(lab, {}).at(0).comparison.verdict(), Verdict::Inconclusive);
  EXPECT_EQ(lab.real.requests.size(), 4U);
}

TEST(Ab, UsesAShellOnlyForWhatNeedsOne) {
  for (const char* line : {"cat a.c", "cat 'a|b' \"c d\" e\\ f", "cat '$x' '*.c' -Dx=#"})
    EXPECT_FALSE(needsShell(line)) << line;
  for (const char* line : {"cat a | cat", "cat *.none", "cat $UNSET_HERE", "cat \"$(date)\"",
                           "cat ~", "cat a # b", "cat a{1,2}", "X=1 cat", "cd ."})
    EXPECT_TRUE(needsShell(line)) << line;
}

} // namespace

} // namespace irfarm::ab
