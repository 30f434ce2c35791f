#include <algorithm>

#include <gmock/gmock.h>

#include "harness/define/generate/testing.h"

namespace irfarm::generate {
namespace {

/// An empty shard, the smallest case and a larger one, then each parameter varied alone.
std::vector<ShardSpec> variantsOf(const FamilyInfo& info) {
  std::vector<ShardSpec> requests{{info.name, 1, 0, 1, 2}, {info.name, 1}, {info.name, 100}};
  for (const ParamInfo& param : info.params) {
    std::vector<std::string> values = param.choices;
    if (values.empty() && !param.isText)
      values = {std::to_string(param.min), std::to_string(std::min<std::uint64_t>(param.max, 7))};
    for (const std::string& value : values)
      requests.push_back({info.name, 60, requests.size(), 0, 1, {{param.name, value}}});
  }
  return requests;
}

std::string toolName(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

class Tool : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    if (!findProgram(GetParam()))
      GTEST_SKIP() << GetParam() << " is not installed";
  }
};

class MlirTool : public Tool {};
class LlvmTool : public Tool {};
class OptTool : public Tool {};

TEST_P(MlirTool, AcceptsEveryFamily) {
  for (const FamilyInfo& info : families()) {
    if (info.suffix != ".mlir" || info.needsIrf)
      continue;
    std::string modules;
    for (const ShardSpec& request : variantsOf(info))
      modules += (modules.empty() ? "" : "// -----\n") + textOf(request);
    const ProcessResult result = runTool({GetParam(), "--split-input-file"}, modules);
    EXPECT_TRUE(result.succeeded()) << info.name << ": " << result.error;
  }
}

TEST_P(MlirTool, ChainsDoNotFoldAway) {
  const ProcessResult result =
      runTool({GetParam(), "--canonicalize", "--cse"}, textOf({"chains", 3000}));
  EXPECT_GT(occurrences(result.output, "arith."), 2700U) << result.error;
}

TEST_P(MlirTool, TheUnknownValueReachesTheFirstOnlyWhenShifted) {
  for (const std::string yield : {"shifted", "same"}) {
    const ProcessResult result = runTool(
        {GetParam(), "--sccp"}, textOf({"carried-values", 20, 0, 0, 1, {{"yield", yield}}}));
    EXPECT_THAT(result.output, testing::HasSubstr(yield == "same" ? "return %c" : "return %0#0"))
        << result.error;
  }
}

TEST_P(LlvmTool, AcceptsEveryFamilyAndKeepsItsWork) {
  for (const FamilyInfo& info : families()) {
    if (info.suffix != ".ll")
      continue;
    for (ShardSpec request : variantsOf(info)) {
      request.size = std::min<std::uint64_t>(request.size, 5);
      const bool isOpt = GetParam().starts_with("opt");
      const ProcessResult result =
          runTool({GetParam(), "-O2", isOpt ? "-S" : "-filetype=asm"}, textOf(request));
      EXPECT_TRUE(result.succeeded()) << info.name << ": " << result.error;
      // The arms of llvm-phis are empty, as those of the report that it follows are.
      EXPECT_GE(occurrences(result.output, "mul"),
                info.name == "llvm-phis" ? 0 : shardSize(request));
    }
  }
}

TEST_P(OptTool, PromotesEverySlot) {
  for (const std::string layout : {"branches", "loops"}) {
    const ProcessResult result = runTool({GetParam(), "-passes=mem2reg", "-S"},
                                         textOf({"llvm-slots", 20, 0, 0, 1, {{"layout", layout}}}));
    EXPECT_EQ(occurrences(result.output, "= alloca"), 0U) << layout;
    EXPECT_EQ(occurrences(result.output, "= phi"), 20U) << layout << result.error;
  }
}

// A proof that failed would stop at the first arm, and the family would measure nothing.
TEST_P(OptTool, ProvesThatThePhiIsNotPoison) {
  for (const std::string user : {"phi", "freeze"}) {
    const ProcessResult result = runTool({GetParam(), "-passes=instsimplify", "-S"},
                                         textOf({"llvm-phis", 5, 0, 0, 1, {{"user", user}}}));
    EXPECT_THAT(result.output, testing::HasSubstr("ret i32 %state")) << user << result.error;
  }
}

INSTANTIATE_TEST_SUITE_P(Installed, MlirTool,
                         testing::Values("mlir-opt-16", "mlir-opt-19", "mlir-opt-22"), toolName);
INSTANTIATE_TEST_SUITE_P(Installed, LlvmTool, testing::Values("opt-22", "llc-22"), toolName);
INSTANTIATE_TEST_SUITE_P(Installed, OptTool, testing::Values("opt-14", "opt-19", "opt-22"),
                         toolName);

} // namespace
} // namespace irfarm::generate
