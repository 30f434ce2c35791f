#pragma once

#include "compiler/dialect/irf.h"

namespace irfarm::compiler {

/// How a host kernel walks its iteration space. Each workgroup gets one tile.
struct LoopPlan {
  /// For each loop, its iterations in one tile, or 0 when every workgroup runs all of them.
  llvm::SmallVector<std::int64_t> tiles;
  /// The loops inside a tile, outermost first. Reductions keep their relative order.
  llvm::SmallVector<unsigned> order;
};

/// The loops of a kernel's root.
struct LoopSpace {
  llvm::SmallVector<std::int64_t> extents; ///< ShapedType::kDynamic where unknown.
  llvm::SmallVector<mlir::AffineMap> inputs;
  llvm::SmallVector<mlir::AffineMap> outputs;
};

/// Iterations of such a loop write different elements of every output.
bool isParallel(const LoopSpace& space, unsigned loop);

LoopPlan planHostLoops(const LoopSpace& space);

} // namespace irfarm::compiler
