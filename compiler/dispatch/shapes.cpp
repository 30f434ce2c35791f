#include "compiler/dialect/async.h"
#include "compiler/dispatch/dispatch.h"
#include "compiler/dispatch/shape_builder.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;
using Sizes = SmallVector<OpFoldResult, 4>;

/// Both ends are included.
struct Interval {
  OpFoldResult low, high;
};

/// Bounds an indexing expression without `mod`, while each loop runs over its extent.
Interval bound(ShapeBuilder& builder, AffineExpr expression, ArrayRef<OpFoldResult> extents) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return {builder.getIndexAttr(constant.getValue()), builder.getIndexAttr(constant.getValue())};
  if (auto loop = dyn_cast<AffineDimExpr>(expression))
    return {builder.getIndexAttr(0),
            builder.compute<arith::SubIOp>(extents[loop.getPosition()], builder.getIndexAttr(1))};

  auto binary = cast<AffineBinaryOpExpr>(expression);
  Interval left = bound(builder, binary.getLHS(), extents);
  Interval right = bound(builder, binary.getRHS(), extents);
  // Except in a sum, the right side is a constant.
  auto scale = [&]<typename Op>() -> Interval {
    OpFoldResult low = builder.compute<Op>(left.low, right.low);
    OpFoldResult high = builder.compute<Op>(left.high, right.low);
    return getConstantIntValue(right.low) < 0 ? Interval{high, low} : Interval{low, high};
  };
  switch (expression.getKind()) {
  case AffineExprKind::Add:
    return {builder.compute<arith::AddIOp>(left.low, right.low),
            builder.compute<arith::AddIOp>(left.high, right.high)};
  case AffineExprKind::Mul:
    return scale.operator()<arith::MulIOp>();
  case AffineExprKind::FloorDiv:
    return scale.operator()<arith::FloorDivSIOp>();
  default:
    return scale.operator()<arith::CeilDivSIOp>();
  }
}

class ShapeResolver {
public:
  void visit(Operation* op) {
    if (auto dim = dyn_cast<tensor::DimOp>(op))
      return resolve(dim);
    if (auto generic = dyn_cast<linalg::GenericOp>(op)) {
      generic.getRegion().walk([&](tensor::DimOp dim) {
        if (dim.getSource().getParentRegion()->isProperAncestor(&generic.getRegion()))
          resolve(dim);
      });
      checkOperands(generic);
      generic->removeDiscardableAttr(irf::originAttr);
      replaceOverwrittenOutputs(generic);
    }
    if (auto updater = dyn_cast<DestinationStyleOpInterface>(op))
      for (auto [result, output] : llvm::zip(op->getResults(), updater.getDpsInits()))
        record(result, sizesOf(output));
    else if (auto empty = dyn_cast<tensor::EmptyOp>(op))
      record(empty, empty.getMixedSizes());
    else if (auto reshape = dyn_cast<irf::ReshapeOp>(op))
      record(reshape, getAsOpFoldResult(reshape.getSizes()));
    else if (auto done = dyn_cast<irf::DoneOp>(op))
      recordTransfer(done);
  }

private:
  /// Checks that read the extents of a transfer's result would make all later compute wait for it.
  void recordTransfer(irf::DoneOp done) {
    auto start = done.getToken().getDefiningOp<irf::StartOp>();
    if (!start || done.getType().hasStaticShape())
      return;
    Sizes sizes = sizesOf(start.getSource());
    if (std::optional<std::uint32_t> split = start.getDimension())
      sizes[*split] = {};
    record(done, sizes);
  }

  void record(Value tensor, ArrayRef<OpFoldResult> sizes) {
    if (!cast<ShapedType>(tensor.getType()).hasStaticShape())
      known.try_emplace(tensor, sizes);
  }

  /// Extents of unknown origin are read once, right after the tensor's definition.
  Sizes sizesOf(Value tensor) {
    auto type = cast<RankedTensorType>(tensor.getType());
    OpBuilder builder(tensor.getContext());
    builder.setInsertionPointAfterValue(tensor);
    Sizes sizes = known.lookup(tensor);
    sizes.resize(type.getRank());
    for (std::int64_t dim = 0; dim < type.getRank(); ++dim) {
      OpFoldResult& size = sizes[dim];
      if (!type.isDynamicDim(dim)) {
        size = builder.getIndexAttr(type.getDimSize(dim));
      } else if (!size) {
        size = tensor::DimOp::create(builder, tensor.getLoc(), tensor, dim).getResult();
        reads.insert(cast<Value>(size));
      }
    }
    record(tensor, sizes);
    return sizes;
  }

  /// The op is left for `simplify` to erase.
  void resolve(tensor::DimOp op) {
    std::optional<std::int64_t> dim = op.getConstantIndex();
    if (reads.contains(op) || !dim || *dim < 0 ||
        *dim >= cast<ShapedType>(op.getSource().getType()).getRank())
      return;
    op.replaceAllUsesWith(ShapeBuilder(op).value(sizesOf(op.getSource())[*dim]));
  }

  void checkOperands(linalg::GenericOp op) {
    ShapeBuilder builder(op);
    auto forEachDim = [&](auto visit) {
      for (OpOperand& operand : op->getOpOperands()) {
        AffineMap map = op.getMatchingIndexingMap(&operand);
        bool isExact = irf::hasExactBounds(map);
        for (auto [dim, size] : llvm::enumerate(sizesOf(operand.get())))
          if (isExact || isa<AffineDimExpr>(map.getResult(dim)))
            visit(map.getResult(dim), size,
                  "dimension " + Twine(dim) + " of operand " + Twine(operand.getOperandNumber()));
      }
    };
    Sizes extents(op.getNumLoops());
    forEachDim([&](AffineExpr index, OpFoldResult size, const Twine& subject) {
      if (auto loop = dyn_cast<AffineDimExpr>(index)) {
        OpFoldResult& extent = extents[loop.getPosition()];
        if (extent)
          builder.checkEqual(size, extent, subject);
        else
          extent = size;
      }
    });
    forEachDim([&](AffineExpr index, OpFoldResult size, const Twine& subject) {
      if (isa<AffineDimExpr>(index))
        return;
      OpFoldResult one = builder.getIndexAttr(1);
      auto [low, high] = bound(builder, index, extents);
      auto count = builder.compute<arith::AddIOp>(builder.compute<arith::SubIOp>(high, low), one);
      // An empty loop nest touches nothing.
      for (OpFoldResult extent : extents)
        count = builder.compute<arith::MulIOp>(count, builder.compute<arith::MinSIOp>(extent, one));
      builder.checkSlice(low, count, one, size, subject);
    });
  }

  /// An overwritten output that the payload reads becomes an input, which fusion can see through.
  void replaceOverwrittenOutputs(linalg::GenericOp op) {
    ShapeBuilder builder(op);
    for (std::int64_t number = 0; number < op.getNumDpsInits(); ++number) {
      OpOperand* output = op.getDpsInitOperand(number);
      AffineMap map = op.getMatchingIndexingMap(output);
      if (!map.isPermutation())
        continue;
      Value old = output->get();
      BlockArgument element = op.getMatchingBlockArgument(output);
      if (element.use_empty() && old.getDefiningOp<tensor::EmptyOp>() && old.hasOneUse())
        continue;
      Sizes sizes = sizesOf(old);
      output->set(builder.empty(cast<RankedTensorType>(old.getType()), sizes));
      record(output->get(), sizes);
      if (!element.use_empty())
        element.replaceAllUsesWith(addInput(op, old, map));
    }
  }

  DenseMap<Value, Sizes> known; ///< Only tensors with a dynamic extent.
  DenseSet<Value> reads;        ///< The tensor.dim ops that `known` refers to.
};

} // namespace

void resolveShapes(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>()) {
    ShapeResolver resolver;
    irf::walkHostOps(function.getBody(), [&](Operation* op) {
      resolver.visit(op);
      return true;
    });
  }
}

} // namespace irfarm::compiler
