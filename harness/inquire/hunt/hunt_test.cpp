#include "harness/inquire/hunt/journal.h"
#include "harness/inquire/hunt/passes.h"
#include "harness/inquire/hunt/random_shapes.h"
#include "harness/inquire/hunt/search.h"
#include "harness/lab/probe/simplify.h"
#include "harness/lab/probe/tool.h"

#include <cmath>
#include <gmock/gmock.h>

namespace irfarm::hunt {
namespace {

using probe::Ending;
using probe::Target;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// Time that a pass spends in one function, on shapes that have some words.
struct Cost {
  std::string pass;
  std::vector<std::string> words;
  std::string function;
  std::function<double(double size)> seconds;
  bool isInBase = true;
};

double quadratic(double size) { return 2e-8 * size * size; }
double linear(double size) { return 1e-4 * size; }

bool has(const generate::Shape& shape, const std::string& word) {
  return std::ranges::count(shape.words, word) > 0;
}

/// A compiler whose times are known, and up to a fifth longer at random. Its printer is quadratic
/// in a nest.
class ModelTool final : public probe::Tool {
public:
  std::vector<Cost> costs;
  bool isPair = false;
  double clock = 0;

  bool hasBase() const override { return isPair; }
  double now() const override { return clock; }
  bool ignoresInput(const generate::Shape& /*shape*/, double /*limit*/) override { return false; }
  std::uint64_t bytesOf(const generate::Shape& shape, std::uint64_t size) override {
    return 30 * size * shape.words.size();
  }

  probe::Execution run(const Target& target, double limit) override {
    double seconds = 0;
    for (const auto& [function, each] : timesOf(target))
      seconds += each;
    seconds *= 1 + (0.2 * random.unit());
    clock += std::min(seconds, limit);
    if (target.pass == "typo" || (target.pass == "recent" && target.isBase))
      return {.ending = Ending::Refused, .what = "exited with status 1"};
    if (target.pass == "fragile" && has(target.shape, "loop"))
      return {.ending = Ending::Crashed, .what = "crashed"};
    if (seconds > limit)
      return {.ending = Ending::TimedOut, .what = "timed out"};
    return {.seconds = seconds};
  }

  model::Profiles profile(const std::vector<Target>& targets, double /*limit*/) override {
    model::Profiles all;
    for (std::uint32_t round = 0; round < targets.size(); ++round)
      for (const auto& [function, seconds] : timesOf(targets[round])) {
        clock += seconds;
        all.add({.functions = {{"main"}, {function}},
                 .stacks = {{}, {0, 0}, {1, 1}},
                 .counts = {{.round = round,
                             .stack = 2,
                             .samples = static_cast<std::uint32_t>(4000 * seconds),
                             .seconds = seconds}}});
      }
    return all;
  }

private:
  std::map<std::string, double> timesOf(const Target& target) const {
    const auto size = static_cast<double>(target.size);
    std::map<std::string, double> times{
        {"parse", 0.02 + (1e-5 * size)},
        {"print", has(target.shape, "nest") ? quadratic(size) / 4 : 0}};
    for (const Cost& cost : costs)
      if (cost.pass == target.pass && (cost.isInBase || !target.isBase) &&
          std::ranges::all_of(cost.words,
                              [&](const std::string& word) { return has(target.shape, word); }))
        times[cost.function] += cost.seconds(size);
    return times;
  }

  Random random{1};
};

class Hunts : public testing::Test {
protected:
  Hunt hunt(std::vector<std::string> passes, const Settings& settings = {200}) {
    Header header{.id = std::to_string(++count),
                  .language = "llvm",
                  .subjects = {{subject}},
                  .passes = std::move(passes),
                  .arePassesChosen = true};
    const auto measure = [&](const Source& next, const Sink& take) -> std::optional<std::string> {
      for (int done = 0; const auto assignment = next(); ++done) {
        if (done == stopAfter)
          return "a signal";
        take(probe::carryOut(*assignment, tool));
      }
      return std::nullopt;
    };
    return search(std::move(header), {}, settings,
                  {store.path(),
                   {"one", "two"},
                   measure,
                   [&] { return tool.clock; },
                   [&](const std::string& text) { said += text; }});
  }

  static std::vector<std::string> summaryOf(const Hunt& hunt) {
    std::vector<std::string> lines;
    for (const Entry& entry : hunt.ranked())
      lines.push_back(entry.causes.at(0).function + " " + nameOf(entry.status));
    return lines;
  }

  TempFolder store;
  ModelTool tool;
  std::string subject = "one";
  int count = 0;
  int stopAfter = -1;
  std::string said;
};

TEST_F(Hunts, OneCauseUnderTwoPassesIsOneFindingOnItsSimplestShape) {
  tool.costs = {{"a", {"store"}, "scan", quadratic},
                {"b", {"store"}, "scan", quadratic},
                {"c", {}, "work", linear}};
  const Hunt result = hunt({"a", "b", "c", "quiet"});
  ASSERT_THAT(summaryOf(result), ElementsAre("scan new"));
  EXPECT_EQ(result.entries[0].shape, "llvm:seq.store");
  EXPECT_NEAR(result.entries[0].exponent, 2, 0.35);
  EXPECT_FALSE(result.entries[0].ratio);
  EXPECT_TRUE(result.isComplete());
  EXPECT_LT(result.seconds, 205);
}

TEST_F(Hunts, LinearPassesCacheStepsAndSlowPrintingAreNoFindings) {
  tool.costs = {{"a", {}, "work", linear}, {"b", {}, "work", [](double size) {
                                              return linear(size) * (size > 3000 ? 1.2 : 1);
                                            }}};
  EXPECT_THAT(hunt({"a", "b", "quiet"}, {600}).entries, IsEmpty());
}

TEST_F(Hunts, AnExponentialPassIsFoundAndCrashesAndHangsAreApart) {
  tool.costs = {{"a",
                 {"square"},
                 "recurse",
                 [](double size) { return 1e-7 * std::pow(2, std::min(size, 99.0)); }},
                {"stuck", {"branch"}, "spin", [](double) { return 1e9; }}};
  const Hunt result = hunt({"a", "stuck", "fragile"});
  ASSERT_THAT(summaryOf(result), ElementsAre("recurse new"));
  EXPECT_GT(result.entries[0].exponent, 4);
  std::map<std::string, std::string> endings;
  for (const probe::Breakage& each : result.breakages)
    endings[each.pass] =
        each.what + (each.pass == "fragile"
                         ? " " + std::to_string(generate::parseShape(each.shape).words.size())
                         : "");
  EXPECT_THAT(endings,
              ElementsAre(std::pair("fragile", "crashed 2"), std::pair("stuck", "timed out")));
}

TEST_F(Hunts, WhatGotSlowerComesFirstEvenIfItIsLinear) {
  tool.isPair = true;
  tool.costs = {{"a", {}, "old", quadratic}, {"b", {"loop"}, "added", linear, false}};
  const Hunt result = hunt({"a", "b"});
  ASSERT_THAT(summaryOf(result), ElementsAre("added new", "old new"));
  EXPECT_GT(result.ranked()[0].ratio, 2.5);
  EXPECT_NEAR(result.ranked()[1].ratio.value_or(0), 1, 0.25);
  EXPECT_FALSE(result.ranked()[1].isSlower);
}

TEST_F(Hunts, TheNextSaysWhatIsNewMendedOrWorse) {
  tool.costs = {{"a", {}, "a1", quadratic},
                {"b", {}, "b1", quadratic},
                {"c", {}, "c1", quadratic},
                {"e", {}, "e1", quadratic}};
  hunt({"a", "b", "c", "d", "e"});
  tool.costs = {{"a", {}, "a1", quadratic},
                {"c", {}, "c1", [](double size) { return 4 * quadratic(size); }},
                {"d", {}, "d1", quadratic}};
  EXPECT_THAT(summaryOf(hunt({"a", "b", "c", "d"})),
              UnorderedElementsAre("a1 same", "b1 mended", "c1 worse", "d1 new", "e1 unchecked"));
  EXPECT_THAT(summaryOf(hunt({"a", "b", "c", "d"})),
              UnorderedElementsAre("a1 same", "c1 same", "d1 same", "e1 unchecked"));
}

TEST_F(Hunts, AStoppedOneResumesWithWhatIsLeftOfItsBudget) {
  tool.costs = {{"a", {}, "scan", quadratic}};
  stopAfter = 20;
  const Hunt first = hunt({"a", "b"}, {60});
  EXPECT_FALSE(first.isComplete());
  const fs::path file = store.path() / "hunts/1.jsonl";
  writeFile(file, readFile(file) + R"({"seconds": 1, "rep)");
  stopAfter = -1;
  const Hunt second = hunt({"a", "b"}, {.resume = true});
  EXPECT_EQ(second.header.id, "1");
  EXPECT_THAT(summaryOf(second), ElementsAre("scan new"));
  EXPECT_NEAR(tool.clock, 60, 2);
  EXPECT_THAT(said, testing::HasSubstr("damaged line"));
  const auto stored =
      findHunt(store.path(), [](const Header&) { return true; }, [](const std::string&) {});
  EXPECT_TRUE(stored && stored->isComplete() && stored->trials.size() == second.trials.size());
}

TEST_F(Hunts, OneInAnUnknownLanguageIsPassedOver) {
  const Journal journal(store.path(), {.id = "1", .language = "cobol", .subjects = {{"a"}}}, false);
  std::string warning;
  EXPECT_FALSE(findHunt(
      store.path(), [](const Header&) { return true; },
      [&](const std::string& text) { warning = text; }));
  EXPECT_THAT(warning, testing::HasSubstr("cobol"));
}

TEST_F(Hunts, APassThatNeverRanLeavesItIncomplete) {
  EXPECT_FALSE(hunt({"quiet", "typo"}, {10}).isComplete());
}

TEST_F(Hunts, APassThatBaseLacksLeavesItIncomplete) {
  tool.isPair = true;
  tool.costs = {{"recent", {}, "scan", quadratic}};
  const Hunt result = hunt({"recent"}, {20});
  EXPECT_FALSE(result.isComplete());
  EXPECT_TRUE(result.uncomparedPasses().contains("recent"));
}

TEST_F(Hunts, EachSubjectHasItsOwnFindings) {
  const std::vector<Cost> costs{{"a", {}, "scan", quadratic}};
  tool.costs = costs;
  hunt({"a"}, {20});
  subject = "two";
  tool.costs = {};
  EXPECT_THAT(hunt({"a"}, {20}).entries, IsEmpty());
  subject = "one";
  tool.costs = costs;
  EXPECT_THAT(summaryOf(hunt({"a"}, {20})), ElementsAre("scan same"));
}

TEST_F(Hunts, PassesThatDoNothingGetFewerTrials) {
  std::vector<std::string> passes{"a"};
  for (int number = 0; number < 200; ++number)
    passes.push_back("quiet" + std::to_string(number));
  tool.costs = {{"a", {}, "work", [](double size) { return linear(size) / 4; }}};
  const Hunt result = hunt(passes, {400});
  const auto trialsOf = [&](const std::string& pass) {
    return std::ranges::count(result.trials, pass, &Trial::pass);
  };
  EXPECT_GT(trialsOf("a"), 4 * trialsOf("quiet7"));
}

TEST(Findings, BelongToTheInnermostPassOnTheirPath) {
  const std::vector<std::string> passes{"inline", "canonicalize", "loop-simplify", "cse"};
  const auto innermostOf = [&](const std::vector<std::string>& path) {
    return probe::innermostPass({.causes = {{"slow", path}}}, passes);
  };
  EXPECT_EQ(innermostOf({"mlir::Inliner::run", "Canonicalizer::[virtual]", "slow", "CSE::run"}),
            "canonicalize");
  EXPECT_EQ(innermostOf({"main", "llvm::LoopSimplifyPass::run", "slow"}), "loop-simplify");
  EXPECT_EQ(innermostOf({"main", "llvm::InlineCost::get", "slow"}), "");
}

TEST(RandomShapes, FollowTheSeedAndReachEveryWord) {
  for (const std::string& language : generate::shapeLanguages()) {
    Random random(5);
    Random same(5);
    std::set<std::string> words;
    const std::vector<std::string> structures = shuffledStructures(language, random);
    EXPECT_EQ(structures, shuffledStructures(language, same));
    for (std::size_t count = 0; count < 10000; ++count) {
      const std::string& structure = structures[count % structures.size()];
      const generate::Shape shape = mutated(randomShape(language, structure, random), random);
      EXPECT_EQ(shape, mutated(randomShape(language, structure, same), same));
      EXPECT_EQ(generate::faultOf(shape), "");
      words.insert(shape.words.begin(), shape.words.end());
    }
    EXPECT_EQ(words.size(), generate::wordsOf(language).size());
  }
}

TEST(Passes, AreReadFromBothListingsWithoutThoseThatOnlyShow) {
  EXPECT_THAT(passesIn("Module passes:\n  ipsccp\n  dot-callgraph\nModule analyses:\n  "
                       "lcg\nFunction passes with params:\n  gvn<pre;no-pre>\n  "
                       "print<loops>\nMachine function passes (WIP):\n  dead-mi\n",
                       "llvm"),
              ElementsAre("gvn", "ipsccp"));
  EXPECT_THAT(
      passesIn(
          "  --color - Use\n    Passes:\n      --cse   - Merge\n        --deep=<int>  - Option\n   "
          " =fast - Value\n      --test-x - Test\n    Pass Pipelines:\n      --all - Many\n",
          "mlir"),
      ElementsAre("cse"));
}

} // namespace

} // namespace irfarm::hunt
