#pragma once

// Upstream's lowerings of linalg.pack and linalg.unpack take several ops, and check no extent. Here
// each is one gather.

#include "compiler/dispatch/shape_builder.h"

namespace irfarm::compiler {

/// How the elements of a plain tensor lie in its packed form. Builds with `builder`.
class Packing {
public:
  /// Both insert the checks that the two shapes agree.
  Packing(ShapeBuilder& builder, mlir::linalg::PackOp op);
  Packing(ShapeBuilder& builder, mlir::linalg::UnPackOp op);

  /// The result's element, inside the body of a generic with a loop for each of its dimensions.
  mlir::Value packedElement();
  mlir::Value unpackedElement();

private:
  using Size = ShapeBuilder::Size;

  template <typename Op>
  void describe(Op op);
  void checkShapes(bool mayPad);
  mlir::Value read(mlir::Value tensor, llvm::ArrayRef<Size> indices);

  ShapeBuilder& builder;
  mlir::Value plain;
  mlir::Value packed;
  mlir::Value padding;                   ///< May be null.
  llvm::SmallVector<Size> extents;       ///< Of `plain`.
  llvm::SmallVector<std::int64_t> outer; ///< The plain dimension of each outer packed one.
  llvm::SmallVector<std::int64_t> inner; ///< The same for the inner ones.
  llvm::SmallVector<Size> tiles;         ///< For each plain dimension. It is 1 if not tiled.
};

} // namespace irfarm::compiler
