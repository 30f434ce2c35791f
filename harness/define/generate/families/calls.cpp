#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

void emitCalls(const Shard& shard, Writer& out) {
  const std::uint64_t fanout = shard.numbers.at("fanout");
  const std::uint64_t ops = shard.numbers.at("ops");
  Random random = shard.random;

  // Numbered breadth first. Every function has one caller, so inlining copies each body once.
  std::uint64_t callee = 1;
  for (std::uint64_t function = 0; function < shard.size; ++function) {
    out.print("func.func {}@f{}(%v0: i32, %step: i32) -> i32 {{\n", function == 0 ? "" : "private ",
              function);
    std::uint64_t last = 0;
    for (; last < ops; ++last)
      out.print("  %v{} = {} %v{}, %step : i32\n", last + 1, pickIntegerOp(random), last);
    for (; last < ops + fanout && callee < shard.size; ++last, ++callee)
      out.print("  %v{} = call @f{}(%v{}, %v0) : (i32, i32) -> i32\n", last + 1, callee, last);
    out.print("  return %v{} : i32\n}}\n", last);
  }
}

} // namespace

Family callsFamily() {
  return {.info = {.name = "calls",
                   .summary = "A call tree of private functions under one public root",
                   .unit = "functions",
                   .suffix = ".mlir",
                   .params = {numberParam("fanout", 2, {1, 1'000'000'000},
                                          "callees of each function; 1 makes a chain"),
                              numberParam("ops", 2, {1, 10'000}, "arith ops in each function")},
                   .opsPerUnit = 5},
          .emit = emitCalls};
}

} // namespace irfarm::generate
