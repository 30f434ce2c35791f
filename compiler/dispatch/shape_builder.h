#pragma once

#include "compiler/dialect/irf.h"

namespace irfarm::compiler {

/// Builds index arithmetic and run-time checks before one op, and at its location. Checks that hold
/// at compile time are left out.
class ShapeBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Size = mlir::OpFoldResult;

  explicit ShapeBuilder(mlir::Operation* op)
      : ImplicitLocOpBuilder(op->getLoc(), op),
        opName(op->getAttrOfType<mlir::StringAttr>(irf::originAttr)) {
    if (!opName)
      opName = op->getName().getIdentifier();
  }

  void markOrigin(mlir::Operation* generic) {
    generic->setDiscardableAttr(irf::originAttr, opName);
  }

  mlir::Value value(Size size) {
    return mlir::getValueOrCreateConstantIndexOp(*this, getLoc(), size);
  }

  llvm::SmallVector<mlir::Value> values(llvm::ArrayRef<Size> sizes) {
    return mlir::getValueOrCreateConstantIndexOp(*this, getLoc(), sizes);
  }

  template <typename Op>
  Size compute(Size left, Size right) {
    mlir::Value first = value(left);
    return mlir::getAsOpFoldResult(createOrFold<Op>(first, value(right)));
  }

  /// `sizes` has every extent; the static ones of `type` win.
  mlir::Value empty(mlir::RankedTensorType type, llvm::ArrayRef<Size> sizes) {
    llvm::SmallVector<mlir::Value> dynamic;
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (type.isDynamicDim(dim))
        dynamic.push_back(value(size));
    return mlir::tensor::EmptyOp::create(*this, type, dynamic);
  }

  void checkEqual(Size actual, Size expected, const llvm::Twine& subject) {
    if (mlir::isEqualConstantIntOrValue(actual, expected))
      return;
    auto operands = values({actual, expected});
    irf::CheckEqualOp::create(*this, operands[0], operands[1], describe(subject));
  }

  void checkSlice(Size offset, Size size, Size stride, Size extent, const llvm::Twine& subject) {
    if (auto known = mlir::getConstantIntValues({offset, size, stride, extent})) {
      auto isInside = [&](__int128_t index) { return index >= 0 && index < (*known)[3]; };
      __int128_t first = (*known)[0];
      __int128_t count = (*known)[1];
      if (count == 0 ||
          (count > 0 && isInside(first) && isInside(first + (count - 1) * (*known)[2])))
        return;
    }
    auto operands = values({offset, size, stride, extent});
    irf::CheckSliceOp::create(*this, operands[0], operands[1], operands[2], operands[3],
                              describe(subject));
  }

private:
  mlir::StringAttr describe(const llvm::Twine& subject) {
    return getStringAttr(subject + " of " + opName.getValue());
  }

  mlir::StringAttr opName;
};

} // namespace irfarm::compiler
