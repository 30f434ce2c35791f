#include "harness/base/support/random.h"
#include "harness/base/support/text.h"
#include "harness/inquire/shrink/cut.h"
#include "harness/inquire/shrink/generated.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace irfarm::shrink {
namespace {

using testing::HasSubstr;

std::string bodyOf(const std::string& family, std::uint64_t size) {
  const std::string text = generateText({.family = family, .size = size}, 1 << 24).value();
  return text.substr(text.find('\n') + 1);
}

/// `{0}` is a number from 0, and `{1}` the next.
std::string repeated(std::string_view unit, int count) {
  std::string text;
  for (int index = 0; index < count; ++index)
    text += fmt::format(fmt::runtime(unit), index, index + 1);
  return text;
}

std::string cut(const std::string& text, Language language, std::size_t first, std::size_t count) {
  const Tokens tokens(text, language);
  return cutUnits(tokens, findStructures(tokens).at(0), first, count);
}

TEST(Tokens, LeaveOutCommentsAndKeepStringsWhole) {
  EXPECT_THAT(Tokens(R"(%c-1 = a.b "x \" ;" -> -1 // c)", Language::Mlir).words,
              testing::ElementsAre("%c-1", "=", "a.b", R"("x \" ;")", "-", ">", "-1"));
  EXPECT_EQ(Tokens("br label %\"a b\" ; preds = %c", Language::Llvm).shapes, "aaa");
  EXPECT_EQ(Tokens("a.b %c /* ; */ '\"';", Language::C).shapes, "a.a%aa;");
  EXPECT_EQ(weightOf("  ab\n\t c // d", Language::C), 3U);
}

TEST(Repeats, AreFoundThoughNamesAndOperationsVary) {
  const std::string text = bodyOf("branches", 100);
  const Tokens tokens(text, Language::Mlir);
  const std::vector<Structure> structures = findStructures(tokens);
  ASSERT_EQ(structures.size(), 1U);
  EXPECT_EQ(structures[0].count(), 100U);
  const std::string unit = unitText(tokens, structures[0].repeats.at(0));
  EXPECT_THAT(unit, testing::StartsWith("%v51 = scf.if %flag -> (i32) {\n  %in1 = "));
  EXPECT_THAT(unit, testing::EndsWith("\n} else {\n  scf.yield %v50 : i32\n}"));
  EXPECT_LT(countIrregular(tokens), 30U);
}

TEST(Repeats, NeedSeveralUnits) {
  const std::string text = bodyOf("branches", 5);
  const Tokens tokens(text, Language::Mlir);
  EXPECT_TRUE(findStructures(tokens).empty());
  EXPECT_EQ(countIrregular(tokens), tokens.size());
}

TEST(Cut, ClosesUpAChain) {
  const std::string unit = "  %v{1} = arith.addi %v{0}, %k : i32\n";
  const std::string other = "func.func @g(%v7: i32) {\n  return\n}\n";
  const std::string text =
      other + "func.func @f(%v0: i32, %k: i32) {\n" + repeated(unit, 10) + "  return %v8\n}\n";
  EXPECT_EQ(cut(text, Language::Mlir, 2, 7),
            other + "func.func @f(%v0: i32, %k: i32) {\n" + repeated(unit, 2) +
                "  %v10 = arith.addi %v2, %k : i32\n  return %v1\n}\n");
}

TEST(Cut, ShortensListsTogetherAndLowersTheirCount) {
  EXPECT_THAT(cut(bodyOf("carried-values", 12), Language::Mlir, 1, 9),
              HasSubstr("%last:3 = scf.for %i = %zero to %count step %one iter_args(%v0 = %start, "
                        "%v10 = %start, %v11 = %start) -> (i32, i32, i32) {\n"
                        "    scf.yield %v10, %v11, %unknown : i32, i32, i32\n"));
}

TEST(Cut, KeepsDistantRepeatsInStep) {
  const std::string shorter = cut(bodyOf("llvm-slots", 40), Language::Llvm, 5, 30);
  EXPECT_EQ(Tokens(shorter, Language::Llvm).shapes,
            Tokens(bodyOf("llvm-slots", 10), Language::Llvm).shapes);
  // Every name that is used is still defined.
  for (const std::string_view word : Tokens(shorter, Language::Llvm).words)
    if (word.starts_with('%') && word != "%sum0")
      EXPECT_THAT(shorter, testing::AnyOf(HasSubstr(fmt::format("{} =", word)),
                                          HasSubstr(fmt::format("\n{}:", word.substr(1)))));
}

TEST(Cut, LeavesNoGapInLlvmsNumbers) {
  const auto chain = [](int count) {
    return fmt::format("define i32 @f(i32 %0) {{\nentry:\n{}  ret i32 %{}\n}}\n",
                       repeated("  %{1} = mul i32 %{0}, 3\n", count), count);
  };
  EXPECT_EQ(cut(chain(20), Language::Llvm, 4, 12), chain(8));
}

TEST(Cut, ClosesUpCStatementsAndUnwindsANest) {
  const std::string other = "int g(int x9) { return x9; }\nint f(int x0) {\n";
  const std::string unit = "  int x{1} = g(x{0});\n";
  EXPECT_EQ(cut(other + repeated(unit, 10) + "  return x10;\n}\n", Language::C, 2, 7),
            other + repeated(unit, 2) + "  int x10 = g(x2);\n  return x10;\n}\n");
  const auto nest = [](int depth) {
    return "void f(int a) {\n" + repeated("if (a) {{\n", depth) + "g();\n" +
           repeated("}}\n", depth) + "}\n";
  };
  EXPECT_EQ(cut(nest(30), Language::C, 5, 20), nest(10));
}

TEST(Cut, SurvivesAnyText) {
  const std::array<std::string_view, 12> pieces{"%a", "%1", "\n", " ", ":",  "=",
                                                "\"", "\\", "{",  "}", "/*", "#9"};
  Random random(1);
  std::size_t cuts = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text;
    for (int part = 0; part < 4; ++part) {
      std::string unit;
      for (std::uint64_t left = 1 + random.below(5); left > 0; --left)
        unit += pieces[random.below(pieces.size())];
      for (std::uint64_t left = random.below(14); left > 0; --left)
        text += unit;
    }
    const Tokens tokens(text, static_cast<Language>(round % 3));
    for (const Structure& structure : findStructures(tokens)) {
      EXPECT_LT(cutUnits(tokens, structure, 1, structure.count() - 2).size(), text.size()) << text;
      EXPECT_FALSE(unitText(tokens, structure.repeats.front()).empty()) << text;
      ++cuts;
    }
  }
  EXPECT_GT(cuts, 100U);
}

} // namespace
} // namespace irfarm::shrink
