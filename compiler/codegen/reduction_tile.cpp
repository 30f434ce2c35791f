#include "compiler/codegen/reduction_tile.h"

#include "compiler/codegen/gpu_tuning.h"

namespace irfarm::compiler {

ReductionTile chooseTile(const ReductionShape& shape) {
  ReductionTile tile{shape.elementBytes == 0 ? 1 : gpu::vectorBytes / shape.elementBytes,
                     gpu::loadsInFlight};
  // Across columns, each element of a load has accumulators of its own.
  while (!shape.reducesRows && tile.width * shape.accumulatorBytes > gpu::maxAccumulatorBytes)
    tile.width /= 2;
  while (tile.width * tile.loads > 1 &&
         tile.width * tile.loads * shape.payloadOps > gpu::maxTileOps)
    (tile.loads > 1 ? tile.loads : tile.width) /= 2;
  return tile;
}

} // namespace irfarm::compiler
