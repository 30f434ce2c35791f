#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

void emitFunctions(const Shard& shard, std::uint64_t references, Writer& out) {
  Random random = shard.random;
  for (std::uint64_t symbol = 0; symbol < shard.size; ++symbol) {
    // A few public roots give symbol DCE a graph to walk.
    out.print("func.func {}@s{}() {{\n", symbol % 16 == 0 ? "" : "private ", symbol);
    for (std::uint64_t reference = 0; reference < references; ++reference)
      out.print("  call @s{}() : () -> ()\n", random.below(shard.size));
    out.print("  return\n}}\n");
  }
}

void emitGlobals(const Shard& shard, std::uint64_t references, Writer& out) {
  Random random = shard.random;
  for (std::uint64_t symbol = 0; symbol < shard.size; ++symbol)
    out.print("memref.global \"private\" @s{} : memref<i32> = dense<{}>\n", symbol,
              random.below(1000));
  out.print("func.func @user() {{\n");
  for (std::uint64_t symbol = 0; symbol < shard.size; ++symbol)
    for (std::uint64_t reference = 0; reference < references; ++reference)
      out.print("  %g{}_{} = memref.get_global @s{} : memref<i32>\n", symbol, reference,
                random.below(shard.size));
  out.print("  return\n}}\n");
}

void emitSymbols(const Shard& shard, Writer& out) {
  const std::uint64_t references = shard.numbers.at("references");
  if (shard.choices.at("kind") == "functions")
    emitFunctions(shard, references, out);
  else
    emitGlobals(shard, references, out);
}

} // namespace

Family symbolsFamily() {
  return {.info = {.name = "symbols",
                   .summary = "One symbol table, with references to random symbols in it",
                   .unit = "symbols",
                   .suffix = ".mlir",
                   .params =
                       {numberParam("references", 4, {0, 100'000}, "references for each symbol"),
                        choiceParam(
                            "kind", {"functions", "globals"},
                            "functions that call each other, or globals that one function names")},
                   .opsPerUnit = 6},
          .emit = emitSymbols};
}

} // namespace irfarm::generate
