#include <algorithm>

#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

void emitChains(const Shard& shard, Writer& out) {
  static constexpr std::array<std::string_view, 3> floatOps{"arith.addf", "arith.mulf",
                                                            "arith.subf"};
  const std::string_view type = shard.choices.at("type");
  const std::uint64_t window = shard.numbers.at("window");
  const std::uint64_t limit = shard.numbers.at("length");
  const bool isFloat = type.starts_with('f');
  Random random = shard.random;

  for (std::uint64_t left = shard.size, function = 0; left > 0; ++function) {
    const std::uint64_t length = limit == 0 ? left : std::min(left, limit);
    out.print("func.func @chain{0}(%v0: {1}, %v1: {1}) -> {1} {{\n", function, type);
    for (std::uint64_t last = 1; last <= length; ++last) {
      const std::string_view op = isFloat ? pick(random, floatOps) : pickIntegerOp(random);
      const std::uint64_t earlier = last - 1 - random.below(std::min(last, window));
      out.printCompiled(FMT_COMPILE("  %v{} = {} %v{}, %v{} : {}\n"), last + 1, op, last, earlier,
                        type);
    }
    out.print("  return %v{} : {}\n}}\n", length + 1, type);
    left -= length;
  }
}

} // namespace

Family chainsFamily() {
  return {.info = {.name = "chains",
                   .summary = "Chains of arith ops, each using the one before",
                   .unit = "ops",
                   .suffix = ".mlir",
                   .params = {numberParam("length", 1000, {0, 1'000'000'000},
                                          "ops in each function; 0 puts all in one"),
                              numberParam("window", 8, {1, 1'000'000},
                                          "how far back the second operand may lie"),
                              choiceParam("type", {"i32", "i64", "f32", "f64"},
                                          "the type of every value")}},
          .emit = emitChains};
}

} // namespace irfarm::generate
