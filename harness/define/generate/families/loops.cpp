#include <algorithm>

#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

void emitLoops(const Shard& shard, Writer& out) {
  const std::uint64_t maxDepth = shard.numbers.at("depth");
  const bool affine = shard.choices.at("dialect") == "affine";
  const std::string_view access = affine ? "affine" : "memref";
  Random random = shard.random;

  out.print("func.func @loops(%m0: memref<?xi32>, %m1: memref<?xi32>, %m2: memref<?xi32>,\n"
            "                 %count: index, %a: i32, %b: i32) {{\n"
            "  %zero = arith.constant 0 : index\n"
            "  %one = arith.constant 1 : index\n");
  for (std::uint64_t left = shard.size; left > 0;) {
    const std::uint64_t depth = std::min(left, maxDepth);
    for (std::uint64_t level = 0; level < depth; ++level) {
      if (affine)
        out.print("  affine.for %i{} = 0 to %count {{\n", level);
      else
        out.print("  scf.for %i{} = %zero to %count step %one {{\n", level);
    }
    const std::uint64_t source = random.below(3);
    const std::string_view invariantOp = pickIntegerOp(random);
    const std::string_view op = pickIntegerOp(random);
    out.print("    %invariant = {0} %a, %b : i32\n"
              "    %old = {1}.load %m{2}[%i{3}] : memref<?xi32>\n"
              "    %new = {4} %old, %invariant : i32\n"
              "    {1}.store %new, %m{5}[%i0] : memref<?xi32>\n",
              invariantOp, access, source, depth - 1, op, (source + 1) % 3);
    for (std::uint64_t level = 0; level < depth; ++level)
      out.print("  }}\n");
    left -= depth;
  }
  out.print("  return\n}}\n");
}

} // namespace

Family loopsFamily() {
  return {
      .info = {.name = "loops",
               .summary = "One function of loops that load, store and hold an invariant op",
               .unit = "loops",
               .suffix = ".mlir",
               .params = {numberParam("depth", 1, {1, 256}, "loops nested in one another"),
                          choiceParam("dialect", {"scf", "affine"}, "the dialect of the loops")},
               .opsPerUnit = 6},
      .emit = emitLoops};
}

} // namespace irfarm::generate
