// What a concatenation of many tiles lowers to. All its tensors may share one buffer, so
// bufferization has one long chain of aliases to check for conflicts.

#include <algorithm>

#include "harness/define/generate/family.h"

namespace irfarm::generate {
namespace {

constexpr std::uint64_t leastDepth = 1024;

void emitSlices(const Shard& shard, Writer& out) {
  const std::uint64_t side = shard.numbers.at("tile");
  const std::uint64_t depth = std::max(shard.size, leastDepth);
  const std::string tile = fmt::format("tensor<{0}x{0}xf32>", side);
  const std::string whole = fmt::format("tensor<1x{0}x{0}x{1}xf32>", side, depth);
  Random random = shard.random;
  const std::uint64_t first = random.below(depth - shard.size + 1);

  out.print("func.func @slices(%tile: {0}) -> {1} {{\n  %t0 = tensor.empty() : {1}\n", tile, whole);
  for (std::uint64_t slice = 0; slice < shard.size; ++slice)
    out.print("  %t{0} = tensor.insert_slice %tile into %t{1}[0, 0, 0, {2}] [1, {3}, {3}, 1] "
              "[1, 1, 1, 1] : {4} into {5}\n",
              slice + 1, slice, first + slice, side, tile, whole);
  out.print("  return %t{} : {}\n}}\n", shard.size, whole);
}

} // namespace

Family slicesFamily() {
  return {
      .info = {.name = "slices",
               .summary = "A chain of tensor.insert_slice that fills an empty tensor with tiles",
               .unit = "slices",
               .suffix = ".mlir",
               .params = {numberParam("tile", 7, {2, 1024}, "the side of the square tile")}},
      .emit = emitSlices};
}

} // namespace irfarm::generate
