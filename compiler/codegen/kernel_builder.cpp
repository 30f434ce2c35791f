#include "compiler/codegen/kernel_builder.h"

#include <mlir/Dialect/Affine/Utils.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

namespace irfarm::compiler {

using namespace mlir;

namespace {

/// Linalg leaves the order of a reduction open. In 16 bits the order matters too much to change.
void relaxCombiner(Value result, Value accumulator) {
  Operation* combiner = result.getDefiningOp();
  if (!isa_and_present<arith::AddFOp, arith::MulFOp>(combiner) ||
      irf::elementBytes(result.getType()) == 2 || !accumulator.hasOneUse() ||
      !llvm::is_contained(combiner->getOperands(), accumulator))
    return;
  auto allow = [](auto op, arith::FastMathFlags flags) {
    op.setFastmath(op.getFastmath() | flags);
  };
  if (auto product = dyn_cast<arith::MulFOp>(combiner))
    return allow(product, arith::FastMathFlags::reassoc);
  allow(cast<arith::AddFOp>(combiner),
        arith::FastMathFlags::reassoc | arith::FastMathFlags::contract);
  for (Value operand : combiner->getOperands())
    if (auto product = operand.getDefiningOp<arith::MulFOp>())
      allow(product, arith::FastMathFlags::contract);
}

} // namespace

KernelBuilder::KernelBuilder(irf::KernelOp kernel, bool reassociate)
    : ImplicitLocOpBuilder(kernel.getLoc(), kernel.getContext()), kernel(kernel),
      reassociate(reassociate) {
  auto arguments = kernel.getBody()->getArguments();
  auto tensors = static_cast<std::uint32_t>(llvm::count_if(arguments, irf::isTensor));
  info->name = kernel.getSymName();
  info->scalars = arguments.size() - tensors;
  info->outputs = kernel.getRoot()->getNumResults();
  info->inputs = tensors - info->outputs;
}

func::FuncOp KernelBuilder::startFunction(ModuleOp into, StringRef name, TypeRange arguments) {
  setInsertionPointToEnd(into.getBody());
  auto function = func::FuncOp::create(*this, name, getFunctionType(arguments, {}));
  setInsertionPointToEnd(function.addEntryBlock());
  return function;
}

void KernelBuilder::bindArguments(ValueRange pointers, Value faultWord,
                                  function_ref<Value(std::uint32_t)> readSlot) {
  guards.emplace(static_cast<ImplicitLocOpBuilder&>(*this), faultWord, *info);
  auto read = [&](Type type, std::uint32_t slot) -> Value {
    if (!isa<FloatType>(type))
      return fromStorage(type, readSlot(slot));
    Value bits = fromStorage(getIntegerType(type.getIntOrFloatBitWidth()), readSlot(slot));
    return arith::BitcastOp::create(*this, type, bits);
  };
  std::uint32_t scalarSlot = 0;
  std::uint32_t extentSlot = info->scalars;
  for (Value argument : kernel.getBody()->getArguments()) {
    auto type = dyn_cast<RankedTensorType>(argument.getType());
    if (!type) {
      scalars.map(argument, read(argument.getType(), scalarSlot++));
      continue;
    }
    Buffer buffer{pointers[buffers.size()], type.getElementType(), {}, extentSlot};
    for (std::int64_t extent : type.getShape()) {
      buffer.extents.push_back(ShapedType::isDynamic(extent) ? read(getIndexType(), extentSlot)
                                                             : index(extent));
      ++extentSlot;
    }
    buffers.try_emplace(argument, std::move(buffer));
  }
  for (Operation& constant : llvm::drop_end(*kernel.getBody()))
    clone(constant, scalars);
  describeLoops();
}

void KernelBuilder::describeLoops() {
  auto addOperand = [&](Value tensor, AffineMap map) {
    const Buffer& buffer = buffers.at(tensor);
    space.extents.resize(map.getNumDims(), ShapedType::kDynamic);
    extents.resize(map.getNumDims());
    for (unsigned dim = 0; dim < map.getNumResults(); ++dim)
      if (auto loop = dyn_cast<AffineDimExpr>(map.getResult(dim));
          loop && ShapedType::isDynamic(space.extents[loop.getPosition()])) {
        space.extents[loop.getPosition()] = cast<ShapedType>(tensor.getType()).getDimSize(dim);
        extents[loop.getPosition()] = {buffer.extents[dim], buffer.firstSlot + dim};
      }
  };
  if (auto insertion = dyn_cast<tensor::InsertSliceOp>(kernel.getRoot())) {
    space.inputs = space.outputs = {getMultiDimIdentityMap(insertion.getSourceType().getRank())};
    return addOperand(insertion.getSource(), space.inputs[0]);
  }
  auto generic = cast<linalg::GenericOp>(kernel.getRoot());
  for (OpOperand& operand : generic->getOpOperands()) {
    AffineMap map = generic.getMatchingIndexingMap(&operand);
    (generic.isDpsInput(&operand) ? space.inputs : space.outputs).push_back(map);
    addOperand(operand.get(), map);
  }
}

Value KernelBuilder::index(std::int64_t value) {
  return arith::ConstantIndexOp::create(*this, value);
}

Value KernelBuilder::multiplyAdd(Value left, Value right, Value addend) {
  return createOrFold<arith::AddIOp>(createOrFold<arith::MulIOp>(left, right), addend);
}

Type KernelBuilder::storageType(Type element) {
  return isa<FloatType>(element) ? element : getIntegerType(8 * irf::elementBytes(element));
}

Value KernelBuilder::fromStorage(Type element, Value stored) {
  return element == stored.getType()
             ? stored
             : getValueOrCreateCastToIndexLike(*this, getLoc(), element, stored);
}

Value KernelBuilder::address(Type type, Value base, Value offset) {
  Value wide = arith::IndexCastOp::create(*this, getI64Type(), offset);
  return LLVM::GEPOp::create(*this, base.getType(), type, base, wide,
                             LLVM::GEPNoWrapFlags::inbounds);
}

Value KernelBuilder::load(const Buffer& buffer, Value offset) {
  Type type = storageType(buffer.element);
  return fromStorage(buffer.element,
                     LLVM::LoadOp::create(*this, type, address(type, buffer.pointer, offset)));
}

Values KernelBuilder::loadVector(const Buffer& buffer, Value offset, std::int64_t count) {
  Type type = storageType(buffer.element);
  Value vector = LLVM::LoadOp::create(*this, VectorType::get(count, type),
                                      address(type, buffer.pointer, offset),
                                      static_cast<unsigned>(count) * irf::elementBytes(type));
  Values elements;
  for (std::int64_t lane = 0; lane < count; ++lane) {
    Value position = LLVM::ConstantOp::create(*this, getI32Type(), lane);
    elements.push_back(
        fromStorage(buffer.element, LLVM::ExtractElementOp::create(*this, vector, position)));
  }
  return elements;
}

void KernelBuilder::store(const Buffer& buffer, Value offset, Value element) {
  Type type = storageType(buffer.element);
  if (buffer.element.isIndex())
    element = arith::IndexCastOp::create(*this, type, element);
  else if (buffer.element != type)
    element = arith::ExtUIOp::create(*this, type, element);
  LLVM::StoreOp::create(*this, element, address(type, buffer.pointer, offset));
}

Value KernelBuilder::offsetOf(const Buffer& buffer, ValueRange indices) {
  Value offset = index(0);
  for (auto [extent, position] : llvm::zip(buffer.extents, indices))
    offset = multiplyAdd(offset, extent, position);
  return offset;
}

Value KernelBuilder::offsetFor(OpOperand& operand, ValueRange indices) {
  AffineMap map = cast<linalg::GenericOp>(operand.getOwner()).getMatchingIndexingMap(&operand);
  const Buffer& buffer = bufferOf(operand);
  auto position = *affine::expandAffineMap(*this, getLoc(), map, indices);
  if (!irf::hasExactBounds(map))
    guards->checkIndices(position, buffer.extents);
  return offsetOf(buffer, position);
}

Values KernelBuilder::loop(Value lower, Value upper, Value step, ValueRange carried,
                           function_ref<Values(Value, ValueRange)> body) {
  auto op = scf::ForOp::create(*this, lower, upper, step, carried,
                               [](OpBuilder&, Location, Value, ValueRange) {});
  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.getBody());
  scf::YieldOp::create(*this, body(op.getInductionVar(), op.getRegionIterArgs()));
  return op.getResults();
}

/// Nests `loops` around `body`, which sees their variables in `indices`.
Values KernelBuilder::nest(ArrayRef<unsigned> loops, const Bounds& bounds, Values& indices,
                           ValueRange carried, function_ref<Values(ValueRange)> body) {
  if (loops.empty())
    return body(carried);
  unsigned first = loops.front();
  return loop(bounds.lower[first], bounds.upper[first], index(1), carried,
              [&](Value counter, ValueRange values) {
                indices[first] = counter;
                return nest(loops.drop_front(), bounds, indices, values, body);
              });
}

void KernelBuilder::emitLoops(ArrayRef<unsigned> order, const Bounds& bounds) {
  if (auto generic = dyn_cast<linalg::GenericOp>(kernel.getRoot()))
    emit(generic, order, bounds);
  else
    emit(cast<tensor::InsertSliceOp>(kernel.getRoot()), order, bounds);
}

void KernelBuilder::emit(tensor::InsertSliceOp op, ArrayRef<unsigned> order, const Bounds& bounds) {
  const Buffer& source = buffers.at(op.getSource());
  const Buffer& into = buffers.at(op.getDest());
  auto valueOf = [&](OpFoldResult size) {
    auto value = dyn_cast<Value>(size);
    return value ? scalars.lookup(value) : index(*getConstantIntValue(size));
  };
  Values indices = bounds.lower;
  nest(order, bounds, indices, {}, [&](ValueRange) {
    Values target;
    for (auto [position, stride, offset] :
         llvm::zip(indices, op.getMixedStrides(), op.getMixedOffsets())) {
      Value step = valueOf(stride);
      target.push_back(multiplyAdd(position, step, valueOf(offset)));
    }
    Value element = load(source, offsetOf(source, indices));
    store(into, offsetOf(into, target), element);
    return Values{};
  });
}

void KernelBuilder::emit(linalg::GenericOp op, ArrayRef<unsigned> order, const Bounds& bounds) {
  // Outputs stay in registers across the innermost loops that do not move them.
  ArrayRef<unsigned> outer = order;
  while (!outer.empty() && llvm::none_of(space.outputs, [&](AffineMap map) {
    return map.isFunctionOfDim(outer.back());
  }))
    outer = outer.drop_back();
  ArrayRef<unsigned> inner = order.drop_front(outer.size());

  Values indices = bounds.lower;
  auto loadFor = [&](OpOperand& operand) {
    return load(bufferOf(operand), offsetFor(operand, indices));
  };
  // An empty nest touches nothing, so the host has not checked its computed output indices.
  InsertionGuard guard(*this);
  if (!llvm::all_of(space.outputs, [](AffineMap map) { return map.isProjectedPermutation(); }))
    for (unsigned loop : inner) {
      Value runs = arith::CmpIOp::create(*this, arith::CmpIPredicate::slt, bounds.lower[loop],
                                         bounds.upper[loop]);
      setInsertionPointToStart(scf::IfOp::create(*this, runs, false).thenBlock());
    }
  SmallVector<Operation*> payload(llvm::make_pointer_range(op.getBody()->without_terminator()));
  nest(outer, bounds, indices, {}, [&](ValueRange) {
    Values initial = llvm::map_to_vector(op.getDpsInitsMutable(), loadFor);
    Values results = nest(inner, bounds, indices, initial, [&](ValueRange outputs) {
      IRMapping mapping = captures();
      for (OpOperand* input : op.getDpsInputOperands())
        mapping.map(op.getMatchingBlockArgument(input), loadFor(*input));
      mapping.map(op.getRegionOutputArgs(), outputs);
      Values next = emitPayload(payload, op.getBody()->back().getOperands(), indices, mapping);
      if (reassociate)
        for (auto [result, accumulator] : llvm::zip(next, outputs))
          relaxCombiner(result, accumulator);
      return next;
    });
    for (auto [output, result] : llvm::zip(op.getDpsInitsMutable(), results))
      store(bufferOf(output), offsetFor(output, indices), result);
    return Values{};
  });
}

Values KernelBuilder::emitPayload(ArrayRef<Operation*> ops, ValueRange results, ValueRange indices,
                                  IRMapping& mapping) {
  SmallVector<Operation*> cloned;
  for (Operation* op : ops)
    clone(*op, mapping)->walk([&](Operation* copy) { cloned.push_back(copy); });
  // Its operands follow each rewrite.
  auto holder = linalg::YieldOp::create(
      *this, llvm::map_to_vector(results, [&](Value value) { return mapping.lookup(value); }));

  for (Operation* copy : cloned) {
    InsertionGuard guard(*this);
    setInsertionPoint(copy);
    auto replace = [&](Value value) {
      copy->getResult(0).replaceAllUsesWith(value);
      copy->erase();
    };
    if (auto loop = dyn_cast<linalg::IndexOp>(copy)) {
      replace(indices[loop.getDim()]);
    } else if (auto extract = dyn_cast<tensor::ExtractOp>(copy)) {
      const Buffer& buffer = buffers.at(extract.getTensor());
      if (!extract->hasAttr(irf::inBoundsAttr))
        guards->checkIndices(extract.getIndices(), buffer.extents);
      replace(load(buffer, offsetOf(buffer, extract.getIndices())));
    } else {
      guards->guard(copy);
    }
  }
  Values values = holder->getOperands();
  holder->erase();
  return values;
}

} // namespace irfarm::compiler
