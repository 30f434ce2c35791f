// IREE 3.0's choice of tile. It bounds the tile only when a reduced extent is dynamic. Otherwise
// it starts from the whole reduction, and shrinks that by the number of rows: a step that it skips
// when a parallel extent is dynamic. One warp then covers a row without a loop.

#include "compiler/codegen/gpu_tuning.h"
#include "compiler/codegen/reduction_tile.h"

#include <algorithm>

namespace irfarm::compiler {
namespace {

/// Elements for one thread. Past it the kernel loops after all, so that compilation ends.
constexpr std::int64_t largestTile = 4096;
/// The same for copies of payload ops.
constexpr std::int64_t mostOps = 16 * largestTile;

} // namespace

ReductionTile chooseLegacyTile(const ReductionShape& shape) {
  ReductionTile tile = chooseTile(shape);
  if (!shape.reducedExtent || !shape.hasDynamicParallelExtent)
    return tile;
  std::int64_t perLoad = gpu::warpLanes * (shape.reducesRows ? tile.width : 1);
  std::int64_t elements = std::min(largestTile, mostOps / shape.payloadOps);
  tile.loads = std::max<std::int64_t>(
      1, std::min((*shape.reducedExtent - 1) / perLoad + 1, elements / tile.width));
  return tile;
}

} // namespace irfarm::compiler
