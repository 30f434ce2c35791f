#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

void emitLoads(const Shard& shard, Writer& out) {
  const std::uint64_t addresses = shard.numbers.at("addresses");
  const std::uint64_t storeEvery = shard.numbers.at("store_every");
  Random random = shard.random;

  out.print("func.func @loads(%memory: memref<?xi32>, %v0: i32) -> i32 {{\n");
  for (std::uint64_t address = 0; address < addresses; ++address)
    out.print("  %at{0} = arith.constant {0} : index\n", address);
  for (std::uint64_t load = 1; load <= shard.size; ++load) {
    const std::uint64_t address = random.below(addresses);
    out.print("  %load{0} = memref.load %memory[%at{1}] : memref<?xi32>\n"
              "  %v{0} = {2} %v{3}, %load{0} : i32\n",
              load, address, pickIntegerOp(random), load - 1);
    if (storeEvery != 0 && load % storeEvery == 0)
      out.print("  memref.store %v{}, %memory[%at{}] : memref<?xi32>\n", load, address);
  }
  out.print("  return %v{} : i32\n}}\n", shard.size);
}

} // namespace

Family loadsFamily() {
  return {.info = {.name = "loads",
                   .summary = "One block of loads from one memref",
                   .unit = "loads",
                   .suffix = ".mlir",
                   .params = {numberParam("addresses", 1, {1, 1'000'000},
                                          "distinct elements that are loaded"),
                              numberParam("store_every", 0, {0, 1'000'000'000},
                                          "loads between two stores; 0 for no stores")},
                   .opsPerUnit = 2},
          .emit = emitLoads};
}

} // namespace irfarm::generate
