#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

// LLVM 14 reads only `i32*`, and later releases still take it to mean `ptr`.
void emitLlvmSlots(const Shard& shard, Writer& out) {
  const bool loops = shard.choices.at("layout") == "loops";
  Random random = shard.random;

  out.print("declare i1 @opaque(i32)\ndefine i32 @slots(i32 %sum0) {{\nentry:\n");
  for (std::uint64_t slot = 0; slot < shard.size; ++slot)
    out.print("  %slot{0} = alloca i32\n  store i32 %sum0, i32* %slot{0}\n", slot);

  for (std::uint64_t slot = 0; slot < shard.size; ++slot) {
    if (loops)
      out.print("  br label %update{}\n", slot);
    else
      out.print("  %take{0} = call i1 @opaque(i32 {0})\n"
                "  br i1 %take{0}, label %update{0}, label %join{0}\n",
                slot);
    out.print("update{0}:\n"
              "  %old{0} = load i32, i32* %slot{0}\n"
              "  %new{0} = mul i32 %old{0}, {1}\n"
              "  store i32 %new{0}, i32* %slot{0}\n"
              "  %again{0} = call i1 @opaque(i32 %new{0})\n",
              slot, 11 + 2 * random.below(1U << 20));
    if (loops)
      out.print("  br i1 %again{0}, label %update{0}, label %join{0}\njoin{0}:\n", slot);
    else
      out.print("  br label %join{0}\njoin{0}:\n", slot);
  }

  // Reading every slot last keeps each one live across the whole function.
  for (std::uint64_t slot = 0; slot < shard.size; ++slot)
    out.print("  %last{0} = load i32, i32* %slot{0}\n  %sum{1} = add i32 %sum{0}, %last{0}\n", slot,
              slot + 1);
  out.print("  ret i32 %sum{}\n}}\n", shard.size);
}

} // namespace

Family llvmSlotsFamily() {
  return {.info = {.name = "llvm-slots",
                   .summary = "One LLVM IR function of scalar allocas, all live throughout",
                   .unit = "slots",
                   .suffix = ".ll",
                   .params = {choiceParam("layout", {"branches", "loops"},
                                          "each slot is updated under a branch, or in a loop")},
                   .opsPerUnit = 11},
          .emit = emitLlvmSlots};
}

} // namespace irfarm::generate
