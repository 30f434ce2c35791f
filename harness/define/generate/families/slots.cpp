#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

void emitSlots(const Shard& shard, Writer& out) {
  const bool diamonds = shard.choices.at("layout") == "diamonds";
  const std::uint64_t updates = shard.numbers.at("updates");
  Random random = shard.random;

  out.print("func.func @slots(%flag: i1, %step: i32, %sum0: i32) -> i32 {{\n");
  for (std::uint64_t slot = 0; slot < shard.size; ++slot)
    out.print("  %slot{0} = memref.alloca() : memref<i32>\n"
              "  memref.store %sum0, %slot{0}[] : memref<i32>\n",
              slot);

  for (std::uint64_t slot = 0; slot < shard.size; ++slot) {
    if (diamonds)
      out.print("  cf.cond_br %flag, ^then{0}, ^else{0}\n^then{0}:\n", slot);
    for (std::uint64_t update = 0; update < updates; ++update)
      out.print("  %old{0}_{1} = memref.load %slot{0}[] : memref<i32>\n"
                "  %new{0}_{1} = {2} %old{0}_{1}, %step : i32\n"
                "  memref.store %new{0}_{1}, %slot{0}[] : memref<i32>\n",
                slot, update, pickIntegerOp(random));
    if (diamonds)
      out.print("  cf.br ^join{0}\n^else{0}:\n  cf.br ^join{0}\n^join{0}:\n", slot);
  }

  // Reading every slot last keeps each one live across the whole function.
  for (std::uint64_t slot = 0; slot < shard.size; ++slot)
    out.print("  %last{0} = memref.load %slot{0}[] : memref<i32>\n"
              "  %sum{1} = arith.addi %sum{0}, %last{0} : i32\n",
              slot, slot + 1);
  out.print("  return %sum{} : i32\n}}\n", shard.size);
}

} // namespace

Family slotsFamily() {
  return {.info = {.name = "slots",
                   .summary = "One function of scalar memref.alloca slots, all live throughout",
                   .unit = "slots",
                   .suffix = ".mlir",
                   .params = {choiceParam("layout", {"diamonds", "block"},
                                          "a cf diamond for each slot, or all in one block"),
                              numberParam("updates", 1, {1, 1000},
                                          "times that each slot is loaded and stored again")},
                   .opsPerUnit = 10},
          .emit = emitSlots};
}

} // namespace irfarm::generate
