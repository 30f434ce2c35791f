#include <algorithm>

#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

void emitBranches(const Shard& shard, Writer& out) {
  const std::uint64_t maxDepth = shard.numbers.at("depth");
  const bool computed = shard.choices.at("condition") == "computed";
  Random random = shard.random;

  out.print("func.func @branches(%flag: i1, %step: i32, %v0: i32) -> i32 {{\n");
  std::uint64_t nest = 0;
  for (std::uint64_t left = shard.size; left > 0; ++nest) {
    const std::uint64_t depth = std::min(left, maxDepth);
    // Inside a nest, level L takes %inL and gives %outL; level 0 is the chain itself.
    for (std::uint64_t level = 0; level < depth; ++level) {
      const std::string_view taken = level == 0 ? "%v" : "%in";
      const std::string_view given = level == 0 ? "%v" : "%out";
      const std::uint64_t takenId = level == 0 ? nest : level;
      const std::uint64_t givenId = level == 0 ? nest + 1 : level;
      if (computed)
        out.print("  %less{0} = arith.cmpi slt, {1}{2}, %step : i32\n"
                  "  {3}{4} = scf.if %less{0} -> (i32) {{\n",
                  left - level, taken, takenId, given, givenId);
      else
        out.print("  {}{} = scf.if %flag -> (i32) {{\n", given, givenId);
      out.print("    %in{} = {} {}{}, %step : i32\n", level + 1, pickIntegerOp(random), taken,
                takenId);
    }
    for (std::uint64_t level = depth; level-- > 0;)
      out.print("    scf.yield {}{} : i32\n"
                "  }} else {{\n"
                "    scf.yield {}{} : i32\n"
                "  }}\n",
                level + 1 == depth ? "%in" : "%out", level + 1, level == 0 ? "%v" : "%in",
                level == 0 ? nest : level);
    left -= depth;
  }
  out.print("  return %v{} : i32\n}}\n", nest);
}

} // namespace

Family branchesFamily() {
  return {.info = {.name = "branches",
                   .summary = "One function of chained scf.if ops",
                   .unit = "branches",
                   .suffix = ".mlir",
                   .params = {numberParam("depth", 1, {1, 256}, "branches nested in one another"),
                              choiceParam("condition", {"shared", "computed"},
                                          "one argument for all, or a comparison for each")},
                   .opsPerUnit = 4},
          .emit = emitBranches};
}

} // namespace irfarm::generate
