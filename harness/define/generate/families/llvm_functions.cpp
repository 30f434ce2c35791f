#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

/// Takes %x`id` to %x`id + 1`, and ends in the block join`id`.
void emitDiamond(std::uint64_t id, std::uint64_t rounds, Random& random, Writer& out) {
  out.printCompiled(FMT_COMPILE("  %low{0} = icmp ult i32 %x{0}, {1}\n"
                                "  br i1 %low{0}, label %then{0}, label %else{0}\n"
                                "then{0}:\n"
                                "  %m{0}.0 = add i32 %x{0}, %i\n"),
                    id, 1 + random.below(1U << 30));
  // Rounds of a hash function: no algebra shortens them.
  for (std::uint64_t round = 0; round < rounds; ++round) {
    const std::uint64_t shift = 5 + random.below(20);
    const std::uint64_t factor = 3 + 2 * random.below(1U << 20);
    out.printCompiled(FMT_COMPILE("  %s{0}.{1} = lshr i32 %m{0}.{1}, {2}\n"
                                  "  %t{0}.{1} = xor i32 %s{0}.{1}, %m{0}.{1}\n"
                                  "  %m{0}.{3} = mul i32 %t{0}.{1}, {4}\n"),
                      id, round, shift, round + 1, factor);
  }
  // The call keeps the branch from becoming a select.
  out.printCompiled(FMT_COMPILE("  br label %join{0}\n"
                                "else{0}:\n"
                                "  %e{0} = call i32 @opaque(i32 %x{0})\n"
                                "  br label %join{0}\n"
                                "join{0}:\n"
                                "  %x{1} = phi i32 [ %m{0}.{2}, %then{0} ], [ %e{0}, %else{0} ]\n"),
                    id, id + 1, rounds);
}

// No pointers: their syntax changed in LLVM 15.
void emitLlvmFunctions(const Shard& shard, Writer& out) {
  const std::uint64_t diamonds = shard.numbers.at("diamonds");
  const std::uint64_t rounds = shard.numbers.at("rounds");
  Random random = shard.random;

  out.print("declare i32 @opaque(i32)\n");
  for (std::uint64_t function = 0; function < shard.size; ++function) {
    out.print("define i32 @f{0}(i32 %start, i32 %count) {{\n"
              "entry:\n"
              "  br label %loop\n"
              "loop:\n"
              "  %i = phi i32 [ 0, %entry ], [ %next, %join{1} ]\n"
              "  %x0 = phi i32 [ %start, %entry ], [ %x{2}, %join{1} ]\n",
              function, diamonds - 1, diamonds);
    for (std::uint64_t id = 0; id < diamonds; ++id)
      emitDiamond(id, rounds, random, out);
    out.print("  %next = add i32 %i, 1\n"
              "  %again = icmp ult i32 %next, %count\n"
              "  br i1 %again, label %loop, label %exit\n"
              "exit:\n"
              "  ret i32 %x{}\n"
              "}}\n",
              diamonds);
  }
}

} // namespace

Family llvmFunctionsFamily() {
  return {.info = {.name = "llvm-functions",
                   .summary = "LLVM IR functions, each a loop over branches that hash an integer",
                   .unit = "functions",
                   .suffix = ".ll",
                   .params = {numberParam("diamonds", 2, {1, 1'000'000},
                                          "if-else diamonds in each loop"),
                              numberParam("rounds", 2, {1, 1'000'000},
                                          "shift, xor and multiply rounds in each diamond")},
                   .opsPerUnit = 33},
          .emit = emitLlvmFunctions};
}

} // namespace irfarm::generate
