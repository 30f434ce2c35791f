#include "compiler/codegen/loop_plan.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// Output elements in one tile. An elementwise tile only has to dwarf the cost of a call. A tile
/// that accumulates in memory, as in a matmul, must stay in L1. A row reduction is long already.
constexpr std::int64_t elementwiseTile = 16384;
constexpr std::int64_t accumulatingTile = 4096;
constexpr std::int64_t rowReductionTile = 16;
/// A cap on one loop, which leaves a tile several rows to reuse its inputs over.
constexpr std::int64_t elementwiseRow = 1024;
constexpr std::int64_t accumulatingRow = 256;

/// Higher when stepping `loop` moves through memory in order. Stores weigh more than loads.
int locality(const LoopSpace& space, unsigned loop) {
  auto score = [&](AffineMap map) {
    auto moves = [&](AffineExpr index) { return index.isFunctionOfDim(loop); };
    if (!map.isFunctionOfDim(loop))
      return 0;
    return llvm::any_of(map.getResults().drop_back(), moves) ? -1 : 1;
  };
  int total = 0;
  for (AffineMap map : space.inputs)
    total += 2 * score(map);
  for (AffineMap map : space.outputs)
    total += 3 * score(map);
  return total;
}

} // namespace

bool isParallel(const LoopSpace& space, unsigned loop) {
  return llvm::all_of(space.outputs, [&](AffineMap map) {
    return llvm::is_contained(map.getResults(), getAffineDimExpr(loop, map.getContext()));
  });
}

LoopPlan planHostLoops(const LoopSpace& space) {
  SmallVector<unsigned> parallel;
  SmallVector<unsigned> serial;
  for (unsigned loop = 0; loop < space.extents.size(); ++loop)
    (isParallel(space, loop) ? parallel : serial).push_back(loop);

  // The innermost loop is the one that LLVM vectorises.
  auto merit = [&](unsigned loop) {
    return std::tuple(space.extents[loop] != 1, locality(space, loop), loop);
  };
  llvm::sort(parallel, [&](unsigned left, unsigned right) { return merit(left) < merit(right); });
  bool reducesRows =
      !serial.empty() && (parallel.empty() || merit(serial.back()) > merit(parallel.back()));

  LoopPlan plan;
  llvm::append_range(plan.order, reducesRows ? parallel : serial);
  llvm::append_range(plan.order, reducesRows ? serial : parallel);
  plan.tiles.resize(space.extents.size());
  std::int64_t budget = serial.empty() ? elementwiseTile
                        : reducesRows  ? rowReductionTile
                                       : accumulatingTile;
  std::int64_t row = serial.empty() ? elementwiseRow : accumulatingRow;
  for (unsigned loop : llvm::reverse(parallel)) {
    std::int64_t tile = loop == parallel.front() ? budget : std::min(budget, row);
    std::int64_t extent = space.extents[loop];
    if (ShapedType::isDynamic(extent) || extent > tile)
      extent = plan.tiles[loop] = tile;
    budget /= std::max<std::int64_t>(extent, 1);
  }
  return plan;
}

} // namespace irfarm::compiler
