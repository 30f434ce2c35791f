// A loop's phi that names itself once for each arm of a switch. To simplify its user, LLVM must
// prove that it is not poison, and may follow every one of those inputs again at each level.

#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

void emitLlvmPhis(const Shard& shard, Writer& out) {
  Random random = shard.random;

  out.print("declare i32 @opaque()\n"
            "define i32 @phis(i32 noundef %fresh) {{\n"
            "entry:\n"
            "  br label %loop\n"
            "loop:\n"
            "  %state = phi i32 [ {}, %entry ], [ %fresh, %reset ]",
            random.below(1U << 30));
  for (std::uint64_t arm = 0; arm < shard.size; ++arm)
    out.print(", [ %state, %arm{} ]", arm);
  // A switch on poison is undefined, so the proof succeeds in every arm and never stops early.
  out.print("\n  %event = call i32 @opaque()\n"
            "  switch i32 %event, label %choose [ i32 0, label %exit i32 1, label %fail ]\n"
            "choose:\n"
            "  switch i32 %state, label %reset [\n");
  for (std::uint64_t arm = 0; arm < shard.size; ++arm)
    out.print("    i32 {0}, label %arm{0}\n", arm);
  out.print("  ]\n");
  for (std::uint64_t arm = 0; arm < shard.size; ++arm)
    out.print("arm{}:\n  br label %loop\n", arm);
  out.print("reset:\n"
            "  br label %loop\n"
            "fail:\n"
            "  br label %exit\n"
            "exit:\n"
            "  %result = {}\n"
            "  ret i32 %result\n"
            "}}\n",
            shard.choices.at("user") == "phi" ? "phi i32 [ %state, %loop ], [ undef, %fail ]"
                                              : "freeze i32 %state");
}

} // namespace

Family llvmPhisFamily() {
  return {.info = {.name = "llvm-phis",
                   .summary = "An LLVM IR loop whose phi names itself from each arm of a switch",
                   .unit = "arms",
                   .suffix = ".ll",
                   .params = {choiceParam("user", {"phi", "freeze"},
                                          "after the loop, a phi with undef or a freeze")},
                   .opsPerUnit = 2},
          .emit = emitLlvmPhis};
}

} // namespace irfarm::generate
