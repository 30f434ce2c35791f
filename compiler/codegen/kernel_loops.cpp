#include "compiler/codegen/kernel_loops.h"

#include "compiler/codegen/loop_plan.h"
#include "compiler/codegen/payload_guards.h"

#include <mlir/Dialect/Affine/Utils.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;
using Values = SmallVector<Value>;

/// A tensor argument of the kernel: dense and row-major.
struct Buffer {
  Value pointer;
  Type element;
  Values extents;
  std::uint32_t firstSlot = 0; ///< Of its extents, among the scalars.
};

class KernelEmitter : ImplicitLocOpBuilder {
public:
  KernelEmitter(irf::KernelOp kernel, bool reassociate)
      : ImplicitLocOpBuilder(kernel.getLoc(), kernel.getContext()), kernel(kernel),
        reassociate(reassociate), pointerType(LLVM::LLVMPointerType::get(getContext())) {}

  std::unique_ptr<module::KernelT> run(ModuleOp into) {
    auto arguments = kernel.getBody()->getArguments();
    auto tensors = static_cast<std::uint32_t>(llvm::count_if(arguments, irf::isTensor));
    info->name = kernel.getSymName();
    info->scalars = arguments.size() - tensors;
    info->outputs = kernel.getRoot()->getNumResults();
    info->inputs = tensors - info->outputs;

    // Only a function's arguments can be declared not to alias, so the work has a function of its
    // own, which takes the buffers and the fault word one by one.
    SmallVector<Type> types(tensors + 2, pointerType);
    types.push_back(getI64Type());
    func::FuncOp work = startFunction(into, info->name + "_work", types);
    work->setAttr("llvm.linkage", LLVM::LinkageAttr::get(getContext(), LLVM::Linkage::Internal));
    for (unsigned number = 0; number <= tensors; ++number)
      work.setArgAttr(number, LLVM::LLVMDialect::getNoAliasAttrName(), getUnitAttr());
    guards.emplace(static_cast<ImplicitLocOpBuilder&>(*this), work.getArgument(tensors), *info);
    bindArguments(work.getArguments(), work.getArgument(tensors + 1));
    workgroup = arith::IndexCastOp::create(*this, getIndexType(), work.getArguments().back());
    for (Operation& constant : llvm::drop_end(*kernel.getBody()))
      clone(constant, scalars);
    if (auto generic = dyn_cast<linalg::GenericOp>(kernel.getRoot()))
      emit(generic);
    else
      emit(cast<tensor::InsertSliceOp>(kernel.getRoot()));
    func::ReturnOp::create(*this);

    func::FuncOp entry = startFunction(into, info->name, ArrayRef(types).take_back(3));
    Values operands;
    for (unsigned number = 0; number <= tensors; ++number)
      operands.push_back(loadRaw(pointerType, entry.getArgument(0), index(number)));
    llvm::append_range(operands, entry.getArguments().drop_front());
    func::CallOp::create(*this, work, operands);
    func::ReturnOp::create(*this);
    return std::move(info);
  }

private:
  func::FuncOp startFunction(ModuleOp into, StringRef name, TypeRange arguments) {
    setInsertionPointToEnd(into.getBody());
    auto function = func::FuncOp::create(*this, name, getFunctionType(arguments, {}));
    setInsertionPointToEnd(function.addEntryBlock());
    return function;
  }

  Value index(std::int64_t value) { return arith::ConstantIndexOp::create(*this, value); }

  Type storageType(Type element) {
    return isa<FloatType>(element) ? element : getIntegerType(8 * irf::elementBytes(element));
  }

  Value address(Type type, Value base, Value offset) {
    Value wide = arith::IndexCastOp::create(*this, getI64Type(), offset);
    return LLVM::GEPOp::create(*this, pointerType, type, base, wide,
                               LLVM::GEPNoWrapFlags::inbounds);
  }

  Value loadRaw(Type type, Value base, Value offset) {
    return LLVM::LoadOp::create(*this, type, address(type, base, offset));
  }

  Value fromStorage(Type element, Value stored) {
    return element == stored.getType()
               ? stored
               : getValueOrCreateCastToIndexLike(*this, getLoc(), element, stored);
  }

  Value load(const Buffer& buffer, Value offset) {
    return fromStorage(buffer.element,
                       loadRaw(storageType(buffer.element), buffer.pointer, offset));
  }

  void store(const Buffer& buffer, Value offset, Value element) {
    Type type = storageType(buffer.element);
    if (buffer.element.isIndex())
      element = arith::IndexCastOp::create(*this, type, element);
    else if (buffer.element != type)
      element = arith::ExtUIOp::create(*this, type, element);
    LLVM::StoreOp::create(*this, element, address(type, buffer.pointer, offset));
  }

  void bindArguments(ValueRange pointers, Value slots) {
    // Slots are little-endian, so a narrow scalar sits at the start of its own.
    auto loadSlot = [&](Type type, std::uint32_t slot) {
      Value place = address(getI64Type(), slots, index(slot));
      return fromStorage(type, LLVM::LoadOp::create(*this, storageType(type), place));
    };
    std::uint32_t scalarSlot = 0;
    std::uint32_t extentSlot = info->scalars;
    for (Value argument : kernel.getBody()->getArguments()) {
      auto type = dyn_cast<RankedTensorType>(argument.getType());
      if (!type) {
        scalars.map(argument, loadSlot(argument.getType(), scalarSlot++));
        continue;
      }
      Buffer buffer{pointers[buffers.size()], type.getElementType(), {}, extentSlot};
      for (std::int64_t extent : type.getShape()) {
        buffer.extents.push_back(
            ShapedType::isDynamic(extent) ? loadSlot(getIndexType(), extentSlot) : index(extent));
        ++extentSlot;
      }
      buffers.try_emplace(argument, std::move(buffer));
    }
  }

  Value multiplyAdd(Value left, Value right, Value addend) {
    return createOrFold<arith::AddIOp>(createOrFold<arith::MulIOp>(left, right), addend);
  }

  Value offsetOf(const Buffer& buffer, ValueRange indices) {
    Value offset = index(0);
    for (auto [extent, position] : llvm::zip(buffer.extents, indices))
      offset = multiplyAdd(offset, extent, position);
    return offset;
  }

  /// An operand's dimension that gives a loop its extent.
  struct ExtentSource {
    const Buffer* buffer = nullptr;
    unsigned dim = 0;
  };

  struct Bounds {
    Values lower, upper;
  };

  /// The part of each loop that this workgroup runs. It also records the grid.
  Bounds tileBounds(const LoopPlan& plan, ArrayRef<ExtentSource> sources) {
    Bounds bounds{Values(sources.size(), index(0)), {}};
    for (ExtentSource source : sources)
      bounds.upper.push_back(source.buffer->extents[source.dim]);
    Value rest = workgroup;
    for (unsigned loop : llvm::reverse(plan.order)) {
      if (plan.tiles[loop] == 0)
        continue;
      info->grid.emplace_back(sources[loop].buffer->firstSlot + sources[loop].dim,
                              plan.tiles[loop]);
      Value tile = index(plan.tiles[loop]);
      Value count = createOrFold<arith::CeilDivUIOp>(bounds.upper[loop], tile);
      bounds.lower[loop] =
          createOrFold<arith::MulIOp>(createOrFold<arith::RemUIOp>(rest, count), tile);
      Value end = createOrFold<arith::AddIOp>(bounds.lower[loop], tile);
      std::optional<std::int64_t> extent = getConstantIntValue(bounds.upper[loop]);
      bool divides = extent && *extent % plan.tiles[loop] == 0;
      bounds.upper[loop] = divides ? end : createOrFold<arith::MinSIOp>(end, bounds.upper[loop]);
      rest = createOrFold<arith::DivUIOp>(rest, count);
    }
    return bounds;
  }

  /// Nests `loops` around `body`, which sees their variables in `indices`.
  Values nest(ArrayRef<unsigned> loops, const Bounds& bounds, Values& indices, ValueRange carried,
              function_ref<Values(ValueRange)> body) {
    if (loops.empty())
      return body(carried);
    unsigned loop = loops.front();
    auto op = scf::ForOp::create(*this, bounds.lower[loop], bounds.upper[loop], index(1), carried,
                                 [](OpBuilder&, Location, Value, ValueRange) {});
    InsertionGuard guard(*this);
    setInsertionPointToEnd(op.getBody());
    indices[loop] = op.getInductionVar();
    scf::YieldOp::create(*this,
                         nest(loops.drop_front(), bounds, indices, op.getRegionIterArgs(), body));
    return op.getResults();
  }

  void emit(tensor::InsertSliceOp op) {
    const Buffer& source = buffers.at(op.getSource());
    const Buffer& into = buffers.at(op.getDest());
    AffineMap identity = getMultiDimIdentityMap(source.extents.size());
    LoopPlan plan =
        planHostLoops({llvm::to_vector(op.getSourceType().getShape()), {identity}, {identity}});
    SmallVector<ExtentSource> sources;
    for (unsigned dim = 0; dim < source.extents.size(); ++dim)
      sources.push_back({&source, dim});
    auto valueOf = [&](OpFoldResult size) {
      auto value = dyn_cast<Value>(size);
      return value ? scalars.lookup(value) : index(*getConstantIntValue(size));
    };
    Values indices(sources.size());
    nest(plan.order, tileBounds(plan, sources), indices, {}, [&](ValueRange) {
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

  void emit(linalg::GenericOp op) {
    LoopSpace space{SmallVector<std::int64_t>(op.getNumLoops(), ShapedType::kDynamic), {}, {}};
    SmallVector<ExtentSource> sources(op.getNumLoops());
    for (OpOperand& operand : op->getOpOperands()) {
      AffineMap map = op.getMatchingIndexingMap(&operand);
      (op.isDpsInput(&operand) ? space.inputs : space.outputs).push_back(map);
      for (auto [dim, expression] : llvm::enumerate(map.getResults()))
        if (auto loop = dyn_cast<AffineDimExpr>(expression);
            loop && ShapedType::isDynamic(space.extents[loop.getPosition()])) {
          space.extents[loop.getPosition()] = op.getShape(&operand)[dim];
          sources[loop.getPosition()] = {&buffers.at(operand.get()), static_cast<unsigned>(dim)};
        }
    }
    LoopPlan plan = planHostLoops(space);
    Bounds bounds = tileBounds(plan, sources);

    // Outputs stay in registers across the innermost loops that do not move them.
    ArrayRef<unsigned> outer = plan.order;
    while (!outer.empty() && llvm::none_of(space.outputs, [&](AffineMap map) {
      return map.isFunctionOfDim(outer.back());
    }))
      outer = outer.drop_back();
    ArrayRef<unsigned> inner = ArrayRef(plan.order).drop_front(outer.size());

    Values indices(op.getNumLoops(), index(0));
    auto offsetFor = [&](OpOperand& operand) {
      AffineMap map = op.getMatchingIndexingMap(&operand);
      const Buffer& buffer = buffers.at(operand.get());
      auto position = *affine::expandAffineMap(*this, getLoc(), map, indices);
      if (!irf::hasExactBounds(map))
        guards->checkIndices(position, buffer.extents);
      return offsetOf(buffer, position);
    };
    auto loadFor = [&](OpOperand& operand) {
      return load(buffers.at(operand.get()), offsetFor(operand));
    };
    // An empty nest touches nothing, so the host has not checked its computed output indices.
    InsertionGuard guard(*this);
    if (!llvm::all_of(space.outputs, [](AffineMap map) { return map.isProjectedPermutation(); }))
      for (unsigned loop : inner) {
        Value runs = arith::CmpIOp::create(*this, arith::CmpIPredicate::slt, bounds.lower[loop],
                                           bounds.upper[loop]);
        setInsertionPointToStart(scf::IfOp::create(*this, runs, false).thenBlock());
      }
    nest(outer, bounds, indices, {}, [&](ValueRange) {
      Values initial = llvm::map_to_vector(op.getDpsInitsMutable(), loadFor);
      Values results = nest(inner, bounds, indices, initial, [&](ValueRange outputs) {
        for (OpOperand* input : op.getDpsInputOperands())
          scalars.map(op.getMatchingBlockArgument(input), loadFor(*input));
        scalars.map(op.getRegionOutputArgs(), outputs);
        return emitPayload(op, indices);
      });
      for (auto [output, result] : llvm::zip(op.getDpsInitsMutable(), results))
        store(buffers.at(output.get()), offsetFor(output), result);
      return Values{};
    });
  }

  Values emitPayload(linalg::GenericOp op, ValueRange indices) {
    SmallVector<Operation*> cloned;
    for (Operation& nested : *op.getBody())
      clone(nested, scalars)->walk([&](Operation* copy) { cloned.push_back(copy); });
    // Its operands follow each rewrite.
    Operation* yield = cloned.pop_back_val();
    if (reassociate)
      for (auto [result, accumulator] : llvm::zip(yield->getOperands(), op.getRegionOutputArgs()))
        relaxCombiner(result, scalars.lookup(accumulator));

    for (Operation* copy : cloned) {
      InsertionGuard guard(*this);
      setInsertionPoint(copy);
      auto replace = [&](Value value) {
        copy->getResult(0).replaceAllUsesWith(value);
        copy->erase();
      };
      if (auto loop = dyn_cast<linalg::IndexOp>(copy))
        replace(indices[loop.getDim()]);
      else if (auto extract = dyn_cast<tensor::ExtractOp>(copy))
        replace(guardedLoad(extract));
      else
        guards->guard(copy);
    }
    Values results = yield->getOperands();
    yield->erase();
    return results;
  }

  /// Linalg leaves the order of a reduction open. In f16 the order matters too much to change.
  static void relaxCombiner(Value result, Value accumulator) {
    Operation* combiner = result.getDefiningOp();
    if (!isa_and_present<arith::AddFOp, arith::MulFOp>(combiner) || result.getType().isF16() ||
        !accumulator.hasOneUse() || !llvm::is_contained(combiner->getOperands(), accumulator))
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

  Value guardedLoad(tensor::ExtractOp op) {
    const Buffer& buffer = buffers.at(op.getTensor());
    if (!op->hasAttr(irf::inBoundsAttr))
      guards->checkIndices(op.getIndices(), buffer.extents);
    return load(buffer, offsetOf(buffer, op.getIndices()));
  }

  irf::KernelOp kernel;
  bool reassociate;
  Type pointerType;
  std::unique_ptr<module::KernelT> info = std::make_unique<module::KernelT>();
  DenseMap<Value, Buffer> buffers;
  IRMapping scalars;
  std::optional<PayloadGuards> guards;
  Value workgroup;
};

} // namespace

std::unique_ptr<module::KernelT> emitHostKernel(irf::KernelOp kernel, ModuleOp into,
                                                bool reassociate) {
  return KernelEmitter(kernel, reassociate).run(into);
}

} // namespace irfarm::compiler
