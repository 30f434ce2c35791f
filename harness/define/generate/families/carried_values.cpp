// A loop that passes each carried value on to its neighbour. What a data-flow analysis learns about
// the last value reaches the first only after as many rounds as there are values.

#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

std::string_view separator(std::uint64_t position) { return position == 0 ? "" : ", "; }

void emitTypes(std::uint64_t count, Writer& out) {
  for (std::uint64_t value = 0; value < count; ++value)
    out.print("{}i32", separator(value));
}

void emitCarriedValues(const Shard& shard, Writer& out) {
  const bool isShifted = shard.choices.at("yield") == "shifted";
  Random random = shard.random;

  out.print("func.func @carried(%count: index, %unknown: i32) -> i32 {{\n"
            "  %zero = arith.constant 0 : index\n"
            "  %one = arith.constant 1 : index\n"
            "  %start = arith.constant {} : i32\n",
            random.below(1U << 30));
  if (shard.size == 0) {
    out.print("  return %start : i32\n}}\n");
    return;
  }
  out.print("  %last:{} = scf.for %i = %zero to %count step %one iter_args(", shard.size);
  for (std::uint64_t value = 0; value < shard.size; ++value)
    out.print("{}%v{} = %start", separator(value), value);
  out.print(") -> (");
  emitTypes(shard.size, out);
  out.print(") {{\n    scf.yield ");
  for (std::uint64_t value = 0; value + 1 < shard.size; ++value)
    out.print("%v{}, ", isShifted ? value + 1 : value);
  out.print("%unknown : ");
  emitTypes(shard.size, out);
  out.print("\n  }}\n  return %last#0 : i32\n}}\n");
}

} // namespace

Family carriedValuesFamily() {
  return {.info = {.name = "carried-values",
                   .summary = "One scf.for that shifts its many iteration arguments by one place",
                   .unit = "values",
                   .suffix = ".mlir",
                   .params = {choiceParam("yield", {"shifted", "same"},
                                          "each value takes its neighbour's, or keeps its own")}},
          .emit = emitCarriedValues};
}

} // namespace irfarm::generate
