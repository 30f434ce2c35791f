#include "harness/define/generate/generate.h"

#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"
#include "harness/define/generate/testing.h"

namespace irfarm::generate {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

/// Without the first line, which spells out the request.
std::string bodyOf(const ShardSpec& request) {
  const std::string text = textOf(request);
  return text.substr(text.find('\n'));
}

// Stored results are comparable only while these hold: change a family's text on purpose alone.
TEST(Generate, BytesArePinned) {
  const std::map<std::string, std::string> pinned{
      {"branches", "8cf7e8007ac42d95"},    {"calls", "260b2810c88e850c"},
      {"chains", "304415147b074dfd"},      {"llvm-functions", "f441779663b3933d"},
      {"loads", "569a0f3a7918201b"},       {"loops", "91b3b6971f059d41"},
      {"slots", "1affe97da6223d65"},       {"symbols", "1f4734884eb8fdff"},
      {"tensors", "81ceebc159201017"},     {"abstractions", "c68406b3fa2de7f8"},
      {"reductions", "6d906eddce665895"},  {"buffer-graphs", "3138706fe74de799"},
      {"async-loops", "2d0ef0293f9f97e9"}, {"inner-refs", "9e66461f4285a95a"},
      {"slices", "eb2bc4d85592dc4c"},      {"carried-values", "6cd90294b89f4d20"},
      {"llvm-phis", "5c3958a940f507be"},   {"llvm-slots", "104cfa86b2c2b620"},
      {"shape", "0bbfccdfc6f1da2d"},
  };
  std::map<std::string, std::string> actual;
  for (const FamilyInfo& info : families())
    actual[info.name] = fmt::format("{:016x}", hashBytes(textOf({info.name, 3000, 7, 1, 2})));
  EXPECT_EQ(actual, pinned);
}

/// Each shape of the two families that have a form for another compiler, in that form.
std::vector<ShardSpec> otherDialects(std::uint64_t size) {
  std::vector<ShardSpec> requests;
  for (const char* shape : {"paths", "wide", "deep", "loops"})
    requests.push_back({"inner-refs", size, 0, 0, 1, {{"dialect", "hw"}, {"shape", shape}}});
  for (const char* shape : {"loops", "wide", "deep"})
    requests.push_back(
        {"async-loops", size, 0, 0, 1, {{"dialect", "stablehlo"}, {"shape", shape}}});
  return requests;
}

// CIRCT and XLA are not installed for the tests. They accepted these bytes, so after a change, run
// configs/circt and configs/xla again.
TEST(Generate, BytesOfOtherDialectsArePinned) {
  std::string texts;
  for (const ShardSpec& request : otherDialects(30))
    texts += textOf(request);
  EXPECT_EQ(fmt::format("{:016x}", hashBytes(texts)), "79ee840b89a81bd8");
}

TEST(Generate, OtherDialectsGrowLinearlyAndHaveNoneOfOurOps) {
  for (ShardSpec request : otherDialects(500)) {
    const std::string small = bodyOf(request);
    SCOPED_TRACE(request.family + " " + request.params.at("shape"));
    for (const std::string_view ours : {"irf.", "arith.", "scf."})
      EXPECT_EQ(occurrences(small, ours), 0U) << ours;
    EXPECT_EQ(occurrences(small, "{"), occurrences(small, "}"));
    request.size *= 10;
    EXPECT_LT(bodyOf(request).size(), small.size() * 11);
  }
}

TEST(Generate, HwHasTheLabelsAndPathsOfIrf) {
  for (const std::string shape : {"paths", "wide", "deep"}) {
    const std::string irf = bodyOf({"inner-refs", 40, 0, 0, 1, {{"shape", shape}}});
    const std::string hw =
        bodyOf({"inner-refs", 40, 0, 0, 1, {{"shape", shape}, {"dialect", "hw"}}});
    for (const std::string_view piece : {".module ", ".instance ", ".wire ", " sym @", "::@"})
      EXPECT_EQ(occurrences(hw, piece), occurrences(irf, piece)) << shape << " " << piece;
  }
}

TEST(Generate, StableHloHasACollectiveForEachTransfer) {
  for (const std::string shape : {"loops", "wide", "deep"}) {
    Params params{{"shape", shape}, {"depth", "2"}};
    const std::string irf = bodyOf({"async-loops", 40, 0, 0, 1, params});
    params["dialect"] = "stablehlo";
    const std::string hlo = bodyOf({"async-loops", 40, 0, 0, 1, params});
    EXPECT_EQ(occurrences(hlo, "= #replicas") + occurrences(hlo, "= #swap"),
              occurrences(irf, "irf.start"))
        << shape;
    EXPECT_EQ(occurrences(hlo, "stablehlo.while"), occurrences(irf, "scf.for")) << shape;
  }
}

TEST(Generate, OtherDialectsHaveNoReference) {
  const TempFolder folder;
  for (const ShardSpec& request : otherDialects(1))
    EXPECT_THAT([&] { writeReference(request, folder.path()); },
                ThrowsMessage<InputError>(HasSubstr("only dialect=irf is runnable")));
}

TEST(Generate, SeedsAndShardsDiffer) {
  for (const FamilyInfo& info : families()) {
    std::set<std::string> bodies;
    for (std::uint64_t seed = 0; seed < 3; ++seed)
      for (std::uint32_t shard = 0; shard < 3; ++shard)
        bodies.insert(bodyOf({info.name, 120, seed, shard, 3}));
    EXPECT_EQ(bodies.size(), info.name == "shape" ? 1U : 9U) << info.name;
  }
}

TEST(Generate, ShardsAddUpToTheSize) {
  struct Unit {
    std::string family;
    Params params;
    std::vector<std::string> marks;
  };
  const std::vector<Unit> units{
      {"chains", {{"length", "7"}}, {"= arith."}},
      {"chains", {{"length", "0"}}, {"= arith."}},
      {"branches", {{"depth", "4"}}, {"scf.if"}},
      {"loops", {{"depth", "4"}}, {"scf.for"}},
      {"slots", {}, {"memref.alloca"}},
      {"calls", {}, {"func.func"}},
      {"symbols", {}, {"func.func"}},
      {"symbols", {{"kind", "globals"}}, {"memref.global"}},
      {"loads", {}, {"memref.load"}},
      {"carried-values", {}, {" = %start"}},
      {"slices", {}, {"tensor.insert_slice"}},
      {"llvm-functions", {}, {"define"}},
      {"llvm-phis", {}, {"[ %state, %arm"}},
      {"llvm-slots", {}, {"alloca"}},
      {"inner-refs", {}, {"irf.path"}},
      {"inner-refs", {{"shape", "wide"}}, {"irf.path"}},
      {"inner-refs", {{"shape", "deep"}}, {"irf.path"}},
      {"inner-refs", {{"shape", "loops"}}, {"irf.probe"}},
      {"inner-refs", {{"dialect", "hw"}}, {"hw.hierpath"}},
      {"inner-refs", {{"dialect", "hw"}, {"shape", "wide"}}, {"hw.hierpath"}},
      {"inner-refs", {{"dialect", "hw"}, {"shape", "deep"}}, {"hw.hierpath"}},
      {"inner-refs", {{"dialect", "hw"}, {"shape", "loops"}}, {"#hw.innerNameRef"}},
      {"async-loops", {{"dialect", "stablehlo"}}, {"stablehlo.while"}},
      {"abstractions", {}, {"= irf.slot"}},
      {"async-loops", {}, {"scf.for"}},
      {"reductions", {}, {"linalg.fill"}},
      {"buffer-graphs", {{"copy_every", "1"}}, {"irf.start"}},
      {"tensors",
       {},
       {"linalg.generic", "linalg.matmul", "linalg.transpose", "_slice", "scf.for", "scf.if"}},
  };
  for (const Unit& unit : units)
    for (const std::uint64_t size : {1, 3, 203}) {
      std::size_t total = 0;
      for (std::uint32_t shard = 0; shard < 5; ++shard) {
        const std::string body = bodyOf({unit.family, size, 0, shard, 5, unit.params});
        for (const std::string& mark : unit.marks)
          total += occurrences(body, mark);
      }
      EXPECT_EQ(total, size) << unit.family;
    }
}

TEST(Generate, ShardSizeDoesNotOverflow) {
  EXPECT_EQ(shardSize({"chains", UINT64_MAX, 0, 0, 2}), std::uint64_t{1} << 63);
  EXPECT_EQ(shardSize({"chains", UINT64_MAX, 0, 1, 2}), (std::uint64_t{1} << 63) - 1);
}

TEST(Generate, EveryParameterChangesTheText) {
  for (const FamilyInfo& info : families())
    for (const ParamInfo& param : info.params) {
      const std::string other = param.isText ? "llvm:seq"
                                : param.choices.empty()
                                    ? std::to_string(std::stoull(param.defaultValue) + 1)
                                    : param.choices.back();
      EXPECT_TRUE(bodyOf({info.name, 1100, 0, 0, 1, {{param.name, other}}}) !=
                  bodyOf({info.name, 1100}))
          << info.name << " " << param.name;
    }
}

TEST(Generate, FirstLineIsTheCommand) {
  EXPECT_THAT(textOf({"loops", 9, 4, 1, 2, {{"depth", "03"}}}),
              StartsWith("// irfarm generate loops --size 9 --seed 4 --shard 1/2 --param depth=3 "
                         "--param dialect=scf\n"));
  EXPECT_THAT(textOf({"inner-refs", 1, 0, 0, 1, {{"dialect", "hw"}}}),
              HasSubstr(" --param dialect=hw --param shape=paths\n"));
  EXPECT_EQ(textOf({"inner-refs", 1, 0, 0, 1, {{"dialect", "irf"}}}), textOf({"inner-refs"}));
}

TEST(Generate, RefusesBadRequests) {
  const auto with = [](const std::string& family, const Params& params) {
    return ShardSpec{.family = family, .params = params};
  };
  const std::vector<std::pair<ShardSpec, std::string>> cases{
      {{"brnches"}, "unknown generator 'brnches'; did you mean 'branches'?"},
      {{"chains", 0}, "size must be at least 1"},
      {{"chains", 1, 0, 0, 0}, "shards must be at least 1"},
      {{"chains", 1, 0, 2, 2}, "there is no shard 2 of 2"},
      {with("chains", {{"lenght", "3"}}), "no parameter 'lenght'; did you mean 'length'?"},
      {with("slots", {{"layout", "diamond"}}), "did you mean 'diamonds'?"},
      {with("loops", {{"depth", "0"}}), "whole number from 1 to 256, not '0'"},
      {with("loops", {{"depth", "257"}}), "not '257'"},
      {with("loops", {{"depth", "-1"}}), "not '-1'"},
      {with("loops", {{"depth", "2.5"}}), "not '2.5'"},
      {with("chains", {{"length", ""}}), "not ''"},
      {with("chains", {{"length", "99999999999999999999"}}), "whole number"},
      {with("tensors", {{"type", "f16"}, {"rows", "65"}}), "at most 64, not 65"},
      {with("reductions", {{"rows", "20000"}}), "at most 67108864, not 81920000"},
      {with("reductions", {{"extent", "1048576"}, {"body", "40"}}), "would round"},
  };
  for (const auto& entry : cases) {
    const auto refusal = ThrowsMessage<InputError>(HasSubstr(entry.second));
    EXPECT_THAT([&] { validate(entry.first); }, refusal);
    EXPECT_THAT([&] { emit(entry.first, -1); }, refusal);
  }
}

TEST(Generate, OnlyRunnableFamiliesHaveAReference) {
  const TempFolder folder;
  for (const FamilyInfo& info : families()) {
    if (info.runnable)
      EXPECT_FALSE(writeReference({info.name}, folder.path()).expected.empty());
    else
      EXPECT_THROW(writeReference({info.name}, folder.path()), InputError);
  }
  EXPECT_TRUE(family("tensors").runnable);
}

TEST(Generate, ReportsAFullDisk) {
  const Descriptor full = openFile("/dev/full", O_WRONLY);
  EXPECT_THROW(emit({"chains"}, full.get()), std::system_error);
  // It ends only because the text is written as it is made.
  EXPECT_THROW(emit({"chains", UINT64_MAX}, full.get()), std::system_error);
}

} // namespace
} // namespace irfarm::generate
