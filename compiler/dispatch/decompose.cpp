#include "compiler/dispatch/dispatch.h"
#include "compiler/dispatch/host_ops.h"
#include "compiler/dispatch/packing.h"
#include "compiler/dispatch/shape_builder.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;
using Values = SmallVector<Value>;
using Sizes = SmallVector<OpFoldResult>;

/// Builds the replacement of one op. Each `lower` returns the new results.
class Decomposer : ShapeBuilder {
public:
  using ShapeBuilder::ShapeBuilder;

  /// Nothing when `op` stays as it is.
  std::optional<Values> run(Operation* op) {
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      return lower(structured);
    if (isa<arith::ArithDialect, math::MathDialect>(op->getDialect()))
      return lowerArithmetic(op);
    if (isa<scf::ForOp, scf::WhileOp>(op) && op->getNumResults() > 0 &&
        llvm::all_of(op->getResults(), irf::isScalar) &&
        llvm::all_of(op->getOperands(), irf::isScalar) && !findNonKernelOp(op))
      return lowerToScalarKernel(op);
    return llvm::TypeSwitch<Operation*, std::optional<Values>>(op)
        .Case<linalg::PackOp, linalg::UnPackOp, tensor::BitcastOp, tensor::CastOp,
              tensor::CollapseShapeOp, tensor::ConcatOp, tensor::ExpandShapeOp,
              tensor::ExtractSliceOp, tensor::FromElementsOp, tensor::GenerateOp,
              tensor::InsertSliceOp, tensor::PadOp, tensor::RankOp, tensor::ReshapeOp,
              tensor::SplatOp>([&](auto typed) { return Values{lower(typed)}; })
        .Default(std::nullopt);
  }

private:
  static RankedTensorType typeOf(Value tensor) { return cast<RankedTensorType>(tensor.getType()); }

  Sizes sizesOf(Value tensor) { return tensor::getMixedSizes(*this, getLoc(), tensor); }

  Sizes sizesOf(RankedTensorType type, ValueRange dynamic) {
    return getMixedValues(type.getShape(), dynamic, getContext());
  }

  /// A generic that gives every element of new tensors by `body`, from the inputs' elements.
  Values elementwise(TypeRange types, ArrayRef<Size> sizes, ValueRange inputs,
                     function_ref<Values(ValueRange)> body) {
    Values outputs;
    for (Type type : types)
      outputs.push_back(empty(cast<RankedTensorType>(type), sizes));
    SmallVector<AffineMap> maps(inputs.size() + types.size(), getMultiDimIdentityMap(sizes.size()));
    SmallVector<utils::IteratorType> loops(sizes.size(), utils::IteratorType::parallel);
    auto build = [&](OpBuilder& nested, Location, ValueRange arguments) {
      InsertionGuard guard(*this);
      setInsertionPointToEnd(nested.getBlock());
      linalg::YieldOp::create(*this, body(arguments.take_front(inputs.size())));
    };
    OpBuilder outer = *this;
    auto generic =
        linalg::GenericOp::create(outer, getLoc(), types, inputs, outputs, maps, loops, build);
    markOrigin(generic);
    return generic.getResults();
  }

  Value generate(RankedTensorType type, ArrayRef<Size> sizes, function_ref<Value()> body) {
    return elementwise(type, sizes, {}, [&](ValueRange) { return Values{body()}; })[0];
  }

  /// `region` maps indices to an element, as in tensor.generate.
  Value generate(RankedTensorType type, ArrayRef<Size> sizes, Region& region) {
    return generate(type, sizes, [&] {
      IRMapping mapping;
      for (BlockArgument index : region.getArguments())
        mapping.map(index, linalg::IndexOp::create(*this, index.getArgNumber()));
      for (Operation& op : region.front().without_terminator())
        clone(op, mapping);
      return mapping.lookupOrDefault(region.front().back().getOperand(0));
    });
  }

  Value reshape(Value source, RankedTensorType type, ArrayRef<Size> sizes) {
    checkStaticSizes(type, sizes);
    return irf::ReshapeOp::create(*this, type, source, values(sizes));
  }

  void checkStaticSizes(RankedTensorType type, ArrayRef<Size> sizes) {
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (!type.isDynamicDim(dim))
        checkEqual(size, getIndexAttr(type.getDimSize(dim)), "result dimension " + Twine(dim));
  }

  void checkSlices(Value tensor, ArrayRef<Size> offsets, ArrayRef<Size> sizes,
                   ArrayRef<Size> strides) {
    for (auto [dim, extent] : llvm::enumerate(sizesOf(tensor)))
      checkSlice(offsets[dim], sizes[dim], strides[dim], extent, "dimension " + Twine(dim));
  }

  /// The source has the destination's rank. Offsets become operands, so that insertions that differ
  /// only in position share a kernel.
  Value insert(Value source, Value into, ArrayRef<Size> offsets, ArrayRef<Size> strides) {
    Sizes sizes = sizesOf(source);
    checkSlices(into, offsets, sizes, strides);
    Sizes operands(llvm::map_range(offsets, [&](Size offset) { return Size(value(offset)); }));
    return tensor::InsertSliceOp::create(*this, source, into, operands, sizes, strides);
  }

  Value insert(Value source, Value into, ArrayRef<Size> offsets) {
    return insert(source, into, offsets, Sizes(offsets.size(), getIndexAttr(1)));
  }

  /// Each output costs a buffer and a parameter, and LLVM compares every two of them. So an unused
  /// result, such as a variable that only the loop itself reads, gets none and stays null.
  Values lowerToScalarKernel(Operation* op) {
    auto used =
        llvm::filter_to_vector(op->getResults(), [](Value result) { return !result.use_empty(); });
    // A loop that is there for its assertions still needs an output to be a kernel.
    if (used.empty())
      used.push_back(op->getResult(0));
    SmallVector<Type> types;
    for (Value result : used)
      types.push_back(RankedTensorType::get({}, result.getType()));
    Values outputs = elementwise(types, {}, {}, [&](ValueRange) {
      IRMapping mapping;
      clone(*op, mapping);
      return llvm::map_to_vector(used, [&](Value result) { return mapping.lookup(result); });
    });
    Values results(op->getNumResults());
    for (auto [result, output] : llvm::zip(used, outputs))
      results[result.getResultNumber()] = tensor::ExtractOp::create(*this, output, ValueRange{});
    return results;
  }

  std::optional<Values> lowerArithmetic(Operation* op) {
    if (!irf::isTensor(op->getResult(0))) {
      if (isa<arith::ConstantOp, arith::SelectOp>(op) || hostBinaryOp(op) || isHostConversion(op))
        return std::nullopt;
      return lowerToScalarKernel(op);
    }
    if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
      auto splat = dyn_cast<SplatElementsAttr>(constant.getValue());
      if (!splat)
        return std::nullopt;
      RankedTensorType type = typeOf(constant);
      return Values{generate(type, sizesOf(type, {}), [&] {
        return arith::ConstantOp::create(*this, cast<TypedAttr>(splat.getSplatValue<Attribute>()));
      })};
    }
    // One condition picks a whole tensor, and the two may differ in shape.
    if (auto select = dyn_cast<arith::SelectOp>(op); select && !irf::isTensor(op->getOperand(0))) {
      auto yield = [](Value value) {
        return [=](OpBuilder& nested, Location loc) { scf::YieldOp::create(nested, loc, value); };
      };
      return scf::IfOp::create(*this, select.getCondition(), yield(select.getTrueValue()),
                               yield(select.getFalseValue()))
          .getResults();
    }
    Values inputs = llvm::filter_to_vector(Values(op->getOperands()), irf::isTensor);
    return elementwise(op->getResultTypes(), sizesOf(inputs[0]), inputs, [&](ValueRange elements) {
      IRMapping mapping;
      mapping.map(inputs, elements);
      Values results = clone(*op, mapping)->getResults();
      for (Value result : results)
        result.setType(typeOf(result).getElementType());
      return results;
    });
  }

  /// Scalar operands become captures of the payload.
  Values lower(linalg::LinalgOp op) {
    Values inputs;
    SmallVector<AffineMap> maps;
    Block* payload = op.getBlock();
    llvm::BitVector scalars(payload->getNumArguments());
    for (auto [operand, map] : llvm::zip(op->getOpOperands(), op.getIndexingMapsArray())) {
      if (!irf::isTensor(operand.get())) {
        payload->getArgument(operand.getOperandNumber()).replaceAllUsesWith(operand.get());
        scalars.set(operand.getOperandNumber());
        continue;
      }
      maps.push_back(map);
      if (op.isDpsInput(&operand))
        inputs.push_back(operand.get());
    }
    auto generic = linalg::GenericOp::create(*this, op->getResultTypes(), inputs, op.getDpsInits(),
                                             maps, op.getIteratorTypesArray());
    markOrigin(generic);
    payload->eraseArguments(scalars);
    generic.getRegion().takeBody(op->getRegion(0));
    return generic.getResults();
  }

  Value lower(linalg::PackOp op) {
    Packing packing(*this, op);
    return generate(typeOf(op), sizesOf(op.getDest()), [&] { return packing.packedElement(); });
  }

  Value lower(linalg::UnPackOp op) {
    Packing packing(*this, op);
    return generate(typeOf(op), sizesOf(op.getDest()), [&] { return packing.unpackedElement(); });
  }

  Value lower(tensor::BitcastOp op) {
    Value source = op.getSource();
    Type element = typeOf(op).getElementType();
    return elementwise(op.getType(), sizesOf(source), source, [&](ValueRange elements) {
      return Values{arith::BitcastOp::create(*this, element, elements[0])};
    })[0];
  }

  Value lower(tensor::CastOp op) {
    return reshape(op.getSource(), typeOf(op), sizesOf(op.getSource()));
  }

  Size product(ArrayRef<Size> sizes, ArrayRef<std::int64_t> dims) {
    Size result = getIndexAttr(1);
    for (std::int64_t dim : dims)
      result = compute<arith::MulIOp>(result, sizes[dim]);
    return result;
  }

  Value lower(tensor::CollapseShapeOp op) {
    Sizes source = sizesOf(op.getSrc());
    Sizes sizes;
    for (const ReassociationIndices& group : op.getReassociationIndices())
      sizes.push_back(product(source, group));
    return reshape(op.getSrc(), typeOf(op), sizes);
  }

  Value lower(tensor::ExpandShapeOp op) {
    Sizes source = sizesOf(op.getSrc());
    Sizes sizes = op.getMixedOutputShape();
    for (auto [dim, group] : llvm::enumerate(op.getReassociationIndices()))
      checkEqual(source[dim], product(sizes, group), "source dimension " + Twine(dim));
    return reshape(op.getSrc(), typeOf(op), sizes);
  }

  Value lower(tensor::ReshapeOp op) {
    Sizes sizes;
    for (std::int64_t dim = 0; dim < typeOf(op).getRank(); ++dim) {
      Value size = createOrFold<tensor::ExtractOp>(op.getShape(), value(getIndexAttr(dim)));
      sizes.push_back(getValueOrCreateCastToIndexLike(*this, getLoc(), getIndexType(), size));
    }
    return reshape(op.getSource(), typeOf(op), sizes);
  }

  Value lower(tensor::ConcatOp op) {
    std::uint64_t axis = op.getDim();
    Sizes sizes = sizesOf(op.getInputs()[0]);
    Sizes starts{getIndexAttr(0)};
    for (auto [number, input] : llvm::enumerate(op.getInputs()))
      for (auto [dim, size] : llvm::enumerate(sizesOf(input))) {
        if (dim == axis)
          starts.push_back(compute<arith::AddIOp>(starts.back(), size));
        else if (number > 0)
          checkEqual(size, sizes[dim], "dimension " + Twine(dim) + " of operand " + Twine(number));
      }
    sizes[axis] = starts.back();
    checkStaticSizes(op.getType(), sizes);
    Value result = empty(op.getType(), sizes);
    Sizes offsets(sizes.size(), getIndexAttr(0));
    for (auto [input, start] : llvm::zip(op.getInputs(), starts)) {
      offsets[axis] = start;
      result = insert(input, result, offsets);
    }
    return result;
  }

  Value lower(tensor::PadOp op) {
    Sizes sizes = sizesOf(op.getSource());
    Sizes lows = op.getMixedLowPad();
    for (auto [size, low, high] : llvm::zip(sizes, lows, op.getMixedHighPad()))
      size = compute<arith::AddIOp>(compute<arith::AddIOp>(size, low), high);
    checkStaticSizes(op.getType(), sizes);
    return insert(op.getSource(), generate(op.getType(), sizes, op.getRegion()), lows);
  }

  Value lower(tensor::ExtractSliceOp op) {
    Sizes offsets = op.getMixedOffsets();
    Sizes strides = op.getMixedStrides();
    checkSlices(op.getSource(), offsets, op.getMixedSizes(), strides);
    llvm::SmallBitVector dropped = op.getDroppedDims();
    Sizes sizes;
    for (auto [dim, size] : llvm::enumerate(op.getMixedSizes()))
      if (!dropped[dim])
        sizes.push_back(size);
    return generate(op.getType(), sizes, [&] {
      Sizes indices = offsets;
      for (unsigned dim = 0, loop = 0; dim < indices.size(); ++dim)
        if (!dropped[dim]) {
          Value index = linalg::IndexOp::create(*this, loop++);
          indices[dim] =
              compute<arith::AddIOp>(compute<arith::MulIOp>(index, strides[dim]), offsets[dim]);
        }
      auto element = tensor::ExtractOp::create(*this, op.getSource(), values(indices));
      element->setDiscardableAttr(irf::inBoundsAttr, getUnitAttr());
      return element;
    });
  }

  Value lower(tensor::InsertSliceOp op) {
    Value source = op.getSource();
    Sizes actual = sizesOf(source);
    Sizes sizes = op.getMixedSizes();
    llvm::SmallBitVector dropped = op.getDroppedDims();
    for (unsigned dim = 0, kept = 0; dim < sizes.size(); ++dim)
      if (!dropped[dim]) {
        checkEqual(actual[kept], sizes[dim], "source dimension " + Twine(kept));
        ++kept;
      }
    if (dropped.any())
      source = reshape(source, typeOf(source).clone(op.getStaticSizes()), sizes);
    return insert(source, op.getDest(), op.getMixedOffsets(), op.getMixedStrides());
  }

  Value lower(tensor::FromElementsOp op) {
    auto flat = op.getType().clone({op.getType().getNumElements()});
    Value result = empty(flat, {});
    for (auto [index, element] : llvm::enumerate(op.getElements())) {
      Value position = value(getIndexAttr(static_cast<std::int64_t>(index)));
      result = tensor::InsertOp::create(*this, element, result, position);
    }
    return flat == op.getType() ? result : reshape(result, op.getType(), sizesOf(op.getType(), {}));
  }

  Value lower(tensor::GenerateOp op) {
    return generate(typeOf(op), sizesOf(typeOf(op), op.getDynamicExtents()), op.getBody());
  }

  Value lower(tensor::SplatOp op) {
    return generate(typeOf(op), sizesOf(typeOf(op), op.getDynamicSizes()),
                    [&] { return op.getInput(); });
  }

  Value lower(tensor::RankOp op) { return value(getIndexAttr(typeOf(op.getTensor()).getRank())); }
};

/// Softmax becomes other linalg ops, which the main sweep then lowers.
LogicalResult expandSoftmax(linalg::SoftmaxOp op) {
  OpBuilder builder(op);
  FailureOr<Values> results = failure();
  if (op->getNumResults() == 1 && op->getResult(0).getType() == op.getOutput().getType() &&
      isa<FloatType>(op.getInputOperandType().getElementType()) &&
      op.getInputOperandType().getElementType() == op.getOutputOperandType().getElementType())
    results = op.decomposeOperation(builder);
  if (failed(results))
    return emitError(op.getLoc(), "cannot compile 'linalg.softmax': it needs one floating-point "
                                  "element type, and a result of its output's type");
  op->replaceAllUsesWith(*results);
  op.erase();
  return success();
}

/// A kernel can't hold a tensor, so a table in a body moves out and is passed as an input.
void hoistTable(arith::ConstantOp constant) {
  if (!irf::isTensor(constant))
    return;
  Operation* outermost = nullptr;
  for (Operation* parent = constant->getParentOp(); parent; parent = parent->getParentOp())
    if (isa<linalg::LinalgOp, tensor::GenerateOp, tensor::PadOp>(parent))
      outermost = parent;
  if (outermost)
    constant->moveBefore(outermost);
}

} // namespace

LogicalResult decompose(ModuleOp module) {
  module.walk([](Operation* op) {
    // Only this pass may vouch for an index.
    if (isa<tensor::ExtractOp>(op))
      op->removeDiscardableAttr(irf::inBoundsAttr);
    else if (auto constant = dyn_cast<arith::ConstantOp>(op))
      hoistTable(constant);
  });
  if (module.walk([](linalg::SoftmaxOp op) { return WalkResult(expandSoftmax(op)); })
          .wasInterrupted())
    return failure();
  for (auto function : module.getOps<func::FuncOp>())
    irf::walkHostOps(function.getBody(), [](Operation* op) {
      std::optional<Values> results = Decomposer(op).run(op);
      if (results) {
        op->replaceAllUsesWith(*results);
        op->erase();
      }
      return !results;
    });
  return success();
}

} // namespace irfarm::compiler
