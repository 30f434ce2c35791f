#include "harness/base/support/error.h"
#include "harness/base/support/random.h"
#include "harness/base/support/stopping.h"
#include "harness/base/support/text.h"
#include "harness/define/generate/testing.h"
#include "harness/inquire/shrink/generated.h"
#include "harness/inquire/shrink/patience.h"
#include "harness/inquire/shrink/stages.h"
#include "harness/inquire/shrink/tuning.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <numeric>

namespace irfarm::shrink {
namespace {

using generate::occurrences;
using testing::Contains;
using testing::HasSubstr;

std::string functionOf(const std::string& name, int steps) {
  std::string text = "func.func @" + name + "(%v0: i32) {\n";
  for (int step = 0; step < steps; ++step)
    text += fmt::format("  %v{} = step %v{}\n", step + 1, step);
  return text + "}\n";
}

std::string moduleOf(int functions, int slowSteps) {
  std::string text;
  for (int index = 0; index < functions; ++index)
    text += index == functions / 3 ? functionOf("slow", slowSteps)
                                   : functionOf(fmt::format("f{}", index), 1 + (index % 3));
  return text;
}

std::vector<std::string> functionsOf(const std::string& text) {
  std::vector<std::string> functions;
  for (const std::string_view line : split(text, '\n')) {
    if (functions.empty() || line.starts_with("func.func"))
      functions.emplace_back();
    functions.back().append(line).append(line.empty() ? "" : "\n");
  }
  return functions;
}

/// B starts twice as slowly as A, and is quadratic in each function's steps: 100 take it 100 ms.
struct FakeMeasurer : Measurer {
  Timing time(const std::string& text, double /*leastHead*/) override {
    if (left <= 0)
      throw BudgetSpent();
    if (++pairs == interruptedAt)
      throw Interrupted("it was told to stop");
    const double common = 1e-5 * static_cast<double>(occurrences(text, word));
    const auto noise = [&] { return 0.9 + (0.2 * random.unit()); };
    const Timing timing{(0.04 + common) * noise(), (startUp + common + excessOf(text)) * noise(),
                        accepts(text) ? "" : "B exited with status 1"};
    left -= timing.base + timing.head;
    return timing;
  }
  FullVerdict judge(const std::string& text) override {
    ++verdicts;
    return {startUp + excessOf(text) > 0.045, causesOf(text)};
  }
  void limitTo(double seconds) override { left = seconds; }
  double secondsLeft() const override { return left; }

  double excessOf(const std::string& text) const {
    double excess = 0;
    for (const std::string& function : functionsOf(text))
      excess += factor * std::pow(occurrences(function, word), 2);
    return excess;
  }

  Random random{1};
  std::string word = " = step";
  double startUp = 0.08;
  double factor = 1e-5;
  std::function<bool(const std::string&)> accepts = [](const std::string&) { return true; };
  std::function<std::vector<HotPath>(const std::string&)> causesOf = [](const std::string&) {
    return std::vector<HotPath>{{"split", {"main", "split", "malloc"}}};
  };
  double left = noLimit;
  int interruptedAt = 0;
  int pairs = 0;
  int verdicts = 0;
};

/// Removes ever smaller runs of functions, down to nothing if it may.
std::string removeFunctions(Search& search, Depth /*depth*/) {
  std::vector<std::string> functions = functionsOf(search.best().text);
  for (std::size_t run = functions.size(); run > 0; run /= 2)
    for (std::size_t at = 0; at < functions.size();) {
      std::vector<std::string> rest;
      for (std::size_t index = 0; index < functions.size(); ++index)
        if (index < at || index >= at + run)
          rest.push_back(functions[index]);
      if (search.offer(std::accumulate(rest.begin(), rest.end(), std::string())))
        functions = rest;
      else
        at += run;
    }
  return "";
}

struct Shrinking : testing::Test {
  Result shrink(const std::string& text, double budget = 300) {
    return shrinkText(text, Language::Mlir, budget,
                      {measurer, reduce, [&](const std::string& best) { kept = best; },
                       [](const std::string&, const Search*) {}});
  }
  std::string refusal(const std::string& text) {
    try {
      shrink(text);
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  }

  FakeMeasurer measurer;
  std::function<std::string(Search&, Depth)> reduce = removeFunctions;
  std::string kept;
};

TEST_F(Shrinking, IsolatesAndShortensTheSlowFunctionWhateverTheNoise) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    measurer.random = Random(seed);
    const Result result = shrink(moduleOf(100, 600));
    EXPECT_EQ(kept, result.text);
    EXPECT_EQ(occurrences(kept, "func.func"), 1U);
    EXPECT_THAT(occurrences(kept, " = step"), testing::AllOf(testing::Gt(95U), testing::Lt(135U)));
    EXPECT_EQ(result.hotFunction, "split");
    EXPECT_TRUE(result.verdict && !result.isInDoubt && result.ending == Ending::Finished);
    EXPECT_EQ(result.growth.value().count, occurrences(kept, " = step"));
    EXPECT_THAT(result.growth->unit, testing::ElementsAre(HasSubstr(" = step %v")));
    EXPECT_NEAR(result.growth->exponent.value(), 2, 0.6);
  }
  EXPECT_EQ(measurer.verdicts, 20);
}

TEST_F(Shrinking, PrefersTheWorstFunctionToSeveralThatWouldPassTheBar) {
  shrink(functionOf("slow", 600) + functionOf("a", 150) + functionOf("b", 140));
  EXPECT_THAT(functionsOf(kept), testing::ElementsAre(HasSubstr("@slow")));
}

TEST_F(Shrinking, RefusesAnInputThatIsNotSlowOrOnlyStartsSlowly) {
  measurer.factor = 0;
  measurer.startUp = 0.5;
  EXPECT_THAT(refusal(moduleOf(10, 100)), HasSubstr("no slowdown beyond start-up"));
  measurer.startUp = 0.04;
  EXPECT_THAT(refusal(moduleOf(10, 100)), HasSubstr("does not find B slower"));
  measurer.accepts = [](const std::string&) { return false; };
  EXPECT_THAT(refusal(moduleOf(10, 100)), HasSubstr("B exited with status 1"));
  EXPECT_EQ(kept, "");
}

TEST_F(Shrinking, KeepsMoreWhereStartUpIsLongAndNoisy) {
  measurer.startUp = 2;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    measurer.random = Random(seed);
    shrink(moduleOf(30, 800), 1000);
    EXPECT_THAT(measurer.excessOf(kept), testing::AllOf(testing::Gt(0.6), testing::Lt(2)));
  }
}

TEST_F(Shrinking, DoubtsAResultWhenNoQuickInputWasEverSeen) {
  measurer.accepts = [](const std::string& text) { return occurrences(text, "@slow") > 0; };
  EXPECT_FALSE(shrink(moduleOf(10, 400)).isInDoubt);
  measurer.accepts = [](const std::string& text) { return occurrences(text, " = step") >= 400; };
  const Result result = shrink(moduleOf(10, 400));
  EXPECT_TRUE(result.isInDoubt);
  EXPECT_THAT(result.notes, Contains(HasSubstr("may be one of start-up")));
}

TEST_F(Shrinking, FallsBackToACheckpointWithTheOriginalsHotPath) {
  measurer.causesOf = [](const std::string& text) {
    const std::size_t steps = occurrences(text, " = step");
    // A cause further down the same path will do.
    return std::vector<HotPath>{steps > 700   ? HotPath{"split", {"main", "split"}}
                                : steps > 200 ? HotPath{"notify", {"main", "split", "notify"}}
                                              : HotPath{"parse", {"main", "parse"}}};
  };
  const Result result = shrink(functionOf("slow", 1000));
  EXPECT_EQ(kept, result.text);
  EXPECT_THAT(occurrences(kept, " = step"), testing::AllOf(testing::Gt(200U), testing::Lt(300U)));
  EXPECT_EQ(result.verdict.value().causes.at(0).function, "notify");
  EXPECT_THAT(result.notes, Contains(HasSubstr("did not have split on its hot path")));
}

TEST_F(Shrinking, FallsBackToTheOriginalIfNothingElseHolds) {
  const std::string original = functionOf("slow", 1000);
  measurer.causesOf = [&](const std::string& text) {
    return std::vector<HotPath>(text == original ? 1 : 0, {"split"});
  };
  EXPECT_EQ(shrink(original).verdict.value().causes.size(), 1U);
  EXPECT_EQ(kept, original);
  EXPECT_LE(measurer.verdicts, 1 + tuning::mostVerdicts);
}

TEST_F(Shrinking, KeepsItsBestAndJudgesItWhenTheBudgetRunsOut) {
  const std::string original = moduleOf(100, 600);
  const Result result = shrink(original, 10);
  EXPECT_EQ(result.ending, Ending::BudgetSpent);
  EXPECT_TRUE(result.verdict);
  EXPECT_LT(kept.size(), original.size());
  EXPECT_EQ(occurrences(kept, "%v600 = step"), 1U);
}

TEST_F(Shrinking, KeepsItsBestWheneverItIsInterrupted) {
  const std::string original = moduleOf(30, 400);
  shrink(original);
  for (int at = measurer.pairs; at > 0; at -= 7) {
    measurer = FakeMeasurer();
    measurer.interruptedAt = at;
    kept = "";
    const Result result = shrink(original);
    EXPECT_TRUE(result.ending == Ending::Interrupted && !result.verdict);
    EXPECT_EQ(kept, result.text);
    EXPECT_TRUE(measurer.excessOf(kept) > 0.08 || (at <= 8 && kept.empty())) << at;
  }
}

TEST_F(Shrinking, StillCutsRepeatsWhenTheReducerCannotWork) {
  reduce = [](Search&, Depth) { return "mlir-reduce knows no such dialect"; };
  const Result result = shrink(functionOf("slow", 600));
  EXPECT_LT(occurrences(kept, " = step"), 135U);
  EXPECT_TRUE(result.isInDoubt);
  EXPECT_THAT(result.notes, testing::ElementsAre(HasSubstr("no such dialect")));
}

TEST_F(Shrinking, GeneratesAGeneratedInputSmaller) {
  reduce = nullptr;
  measurer.word = "memref.alloca";
  const Result result =
      shrink(generate::textOf({.family = "slots", .size = 500, .params = {{"updates", "5"}}}));
  const generate::ShardSpec origin = originOf(kept).value();
  EXPECT_NEAR(static_cast<double>(origin.size), 108, 12);
  EXPECT_EQ(origin.params, (generate::Params{{"layout", "block"}, {"updates", "1"}}));
  EXPECT_EQ(result.growth.value().noun, "slots");
  EXPECT_EQ(result.growth->otherCount, 2 * origin.size);
  EXPECT_NEAR(result.growth->exponent.value(), 2, 0.4);
}

TEST(Origin, IsKnownForEveryFamilyUnlessTheFileWasEdited) {
  for (const generate::FamilyInfo& family : generate::families()) {
    const std::string text =
        generate::textOf({.family = family.name, .size = 9, .seed = 4, .shard = 1, .shards = 2});
    EXPECT_EQ(originOf(text).value().family, family.name);
    EXPECT_FALSE(originOf(text + "\n"));
  }
  for (const char* text : {"", "// irfarm generate", "// irfarm generate none --size 1\n",
                           "// irfarm generate chains --size 999999999999\n"})
    EXPECT_FALSE(originOf(text));
}

TEST(Candidate, IsRejectedByOnePairAndAcceptedByMoreNearTheBar) {
  const auto pairsFor = [](int steps, Bar bar, bool passes) {
    FakeMeasurer measurer;
    EXPECT_EQ(testCandidate(measurer, functionOf("f", steps), {0.04, 0.08}, bar).passes, passes);
    return measurer.pairs;
  };
  EXPECT_EQ(pairsFor(50, {3, 0.1}, false), 1);
  EXPECT_EQ(pairsFor(115, {3, 0.1}, true), 3);
  EXPECT_EQ(pairsFor(150, {3, 0.1}, true), 2);
  EXPECT_EQ(pairsFor(300, {3, 0.1}, true), 1);
  EXPECT_EQ(pairsFor(115, {1.1, 0.1}, true), 5);
}

TEST(Patience, EndsAReducerThatGetsNowhere) {
  const auto candidatesUntilSpent = [](const std::string& text, bool isSame, double seconds) {
    FakeMeasurer measurer;
    measurer.limitTo(1000);
    Search search(measurer, Language::Mlir, text, {});
    search.setBar({3, 1});
    Patience patience(search, seconds);
    std::size_t count = 0;
    do
      search.offer(isSame ? text : std::to_string(count));
    while (++count < 1000 && !patience.isSpent());
    return count;
  };
  EXPECT_EQ(candidatesUntilSpent(functionOf("f", 200), false, 60), tuning::patienceCandidates);
  EXPECT_EQ(candidatesUntilSpent(functionOf("f", 3), true, 60), tuning::patienceDuplicates);
  EXPECT_NEAR(static_cast<double>(candidatesUntilSpent(functionOf("f", 3), false, 6)), 50, 3);
}

} // namespace
} // namespace irfarm::shrink
