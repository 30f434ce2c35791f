#pragma once

#include "compiler/codegen/gpu_builder.h"

namespace irfarm::compiler {

/// Loops of the root that every operand stores as one run, and so need no division to tell apart.
/// The last of them counts through the whole run, while the others stay at 0.
struct Axis {
  llvm::SmallVector<unsigned, 2> loops;
  /// The product of the extents that are static, and whether all are.
  std::int64_t staticFactor = 1;
  bool isStatic = true;
  mlir::Value extent;

  unsigned counter() const { return loops.back(); }
  bool isUnit() const { return isStatic && staticFactor == 1; }
};

/// The root's iteration space. Axes of extent 1 are left out, but a reduction keeps one to reduce.
struct Axes {
  explicit Axes(GpuBuilder& b);

  /// Whether a step along `axis` moves to the next element of an operand with this map.
  bool isContiguous(mlir::AffineMap map, const Axis& axis) const;

  /// How well neighbouring threads along `axis` coalesce their accesses through `maps`.
  int locality(llvm::ArrayRef<mlir::AffineMap> maps, const Axis& axis) const;

  /// Moves the axis with the best locality to the end of `axes`.
  void putBestLast(llvm::SmallVector<Axis>& axes, llvm::ArrayRef<mlir::AffineMap> maps) const;

  /// Along these, iterations write different elements of every output.
  llvm::SmallVector<Axis> parallel;
  llvm::SmallVector<Axis> serial;
};

mlir::Value volumeOf(GpuBuilder& b, llvm::ArrayRef<Axis> axes);

/// Sets the `indices` of the loops of `axes` from `point`, which is below their volume.
void locate(GpuBuilder& b, llvm::ArrayRef<Axis> axes, mlir::Value point, Values& indices);

} // namespace irfarm::compiler
