#include "harness/base/support/random.h"
#include "harness/base/support/text.h"
#include "harness/judge/profile_difference.h"

#include <gtest/gtest.h>

namespace irfarm::judge {
namespace {

using namespace model;

/// Seconds by stack, as "main;f". A name that starts with "lib" is a library's, and "?" has none.
using Costs = std::map<std::string, double>;

/// Draws 20,000 samples of each side, and gives the functions that are found.
std::vector<std::string> causesIn(const std::array<Costs, 2>& costs, std::uint64_t seed = 0) {
  Random random(seed);
  Profiles profiles;
  std::array<double, 2> totals{};
  for (const Side side : {Base, Head}) {
    Profiles own{.stacks = {{}}};
    std::map<double, std::uint32_t> ends;
    for (const auto& [stack, seconds] : costs[side]) {
      std::uint32_t caller = 0;
      for (const std::string_view name : split(stack, ';')) {
        own.functions.push_back({std::string(name), name == "?" ? FunctionKind::Unnamed
                                                    : name.starts_with("lib")
                                                        ? FunctionKind::Library
                                                        : FunctionKind::Own});
        own.stacks.push_back({caller, static_cast<std::uint32_t>(own.functions.size() - 1)});
        caller = static_cast<std::uint32_t>(own.stacks.size() - 1);
      }
      ends[totals[side] += seconds] = caller;
    }
    for (std::uint32_t sample = 0; sample < 20'000; ++sample)
      own.counts.push_back({.head = 1,
                            .subject = static_cast<std::uint32_t>(side),
                            .round = sample % 8,
                            .stack = ends.lower_bound(random.unit() * totals[side])->second,
                            .samples = 1});
    profiles.add(own);
  }
  std::array sides{profileOf(profiles, {.head = 1}, 0), profileOf(profiles, {.head = 1}, 1)};
  sides[Base].seconds = totals[Base];
  sides[Head].seconds = totals[Head];
  std::vector<std::string> names;
  for (const Gain& gain : findGains(profiles, sides, totals[Head] - totals[Base], 0.002))
    names.push_back(profiles.functions[gain.function].name);
  return names;
}

using Names = std::vector<std::string>;

/// A hundred passes, of one second in all.
Costs compilerWith(Costs more, double factor = 1) {
  for (int pass = 0; pass < 100; ++pass)
    more["main;run;pass" + std::to_string(pass)] += 0.01 * factor;
  return more;
}

TEST(Causes, NameTwoPercentInOneFunctionAndNothingForAnEvenChange) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    EXPECT_EQ(causesIn({compilerWith({}), compilerWith({{"main;run;pass7", 0.02}})}, seed),
              Names{"pass7"});
    EXPECT_EQ(causesIn({compilerWith({}), compilerWith({}, 1.02)}, seed), Names{});
  }
}

TEST(Causes, AreNeitherMainNorMallocNorWhatALoopCalls) {
  EXPECT_EQ(causesIn({compilerWith({}), compilerWith({{"main;run;fold;libmalloc", 1}})}),
            Names{"fold"});
  EXPECT_EQ(causesIn({compilerWith({}),
                      compilerWith({{"main;run;split", 0.1}, {"main;run;split;notify", 0.9}})}),
            Names{"split"});
  EXPECT_EQ(causesIn({compilerWith({}), compilerWith({{"main;run;wrapper;sort", 1}})}),
            Names{"sort"});
  EXPECT_EQ(causesIn({compilerWith({}), compilerWith({{"main;run;fold;?", 1}})}), Names{"fold"});
}

TEST(Causes, AreACalleeWhoseCallsCostMoreThoughItsCallerSlowedToo) {
  const auto parser = [](double caller, double callee, double library) {
    return compilerWith({{"main;parse", caller},
                         {"main;parse;find", callee},
                         {"main;parse;find;libstrcmp", library}});
  };
  EXPECT_EQ(causesIn({parser(0.1, 1, 0.2), parser(0.3, 1, 3)}).front(), "find");
  // The same gains from three times the calls.
  EXPECT_EQ(causesIn({parser(0.1, 1, 0.2), parser(0.3, 3, 0.6)}), Names{"parse"});
}

TEST(Causes, IncludeMostOfTheProgramWhenWhatItCallsInALibraryGrew) {
  const Costs base{{"main;read", 0.2}, {"main;find", 0.7}, {"main;find;libstrcmp", 0.1}};
  EXPECT_EQ(
      causesIn({base, {{"main;read", 0.4}, {"main;find", 0.7}, {"main;find;libstrcmp", 0.9}}}),
      Names{"find"});
  EXPECT_EQ(
      causesIn({base, {{"main;read", 0.4}, {"main;find", 1.4}, {"main;find;libstrcmp", 0.2}}}),
      Names{});
}

TEST(Causes, ComeLargestFirst) {
  EXPECT_EQ(causesIn({compilerWith({}),
                      compilerWith({{"main;run;pass1", 0.2}, {"main;run;pass2", 0.5}})}),
            (Names{"pass2", "pass1"}));
}

TEST(Causes, AreNotCostsThatOnlyMoved) {
  const std::pair<const std::string, double> real{"main;run;pass7", 0.05};
  const std::vector<std::array<Costs, 2>> moves{
      {{{{"main;parse;lex", 0.3}}, {{"main;read;scan", 0.3}, real}}},
      {{{{"main;parse", 0.3}}, {{"main;parse;lex", 0.3}, real}}},
      {{{{"main;parse;lex", 0.3}}, {{"main;parse", 0.3}, real}}},
      {{{{"main;parse;?", 0.3}}, {{"main;parse;lex", 0.3}, real}}},
      {{{{"main;parse", 0.3}, {"main;print;hash", 0.1}},
        {{"main;parse;hash", 0.3}, {"main;print;hash", 0.1}, real}}}};
  for (auto [base, head] : moves) {
    EXPECT_EQ(causesIn({compilerWith(base), compilerWith(head)}), Names{"pass7"})
        << base.begin()->first;
    head.erase(real.first);
    EXPECT_EQ(causesIn({compilerWith(base), compilerWith(head, 1.05)}), Names{})
        << base.begin()->first;
  }
}

} // namespace

} // namespace irfarm::judge
