#include "compiler/codegen/gpu_builder.h"

#include "runtime/module/gpu_abi.h"

#include <mlir/Dialect/LLVMIR/NVVMDialect.h>
#include <mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h>

namespace irfarm::compiler {

using namespace mlir;

namespace {

constexpr auto globalSpace = static_cast<unsigned>(NVVM::NVVMMemorySpace::Global);
constexpr auto sharedSpace = static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared);

} // namespace

void loadGpuDialects(MLIRContext& context) {
  registerNVVMDialectTranslation(context);
  context.loadDialect<NVVM::NVVMDialect>();
}

GpuBuilder::GpuBuilder(irf::KernelOp kernel, ModuleOp into)
    : KernelBuilder(kernel, /*reassociate=*/false), into(into) {
  unsigned tensors = info->inputs + info->outputs;
  SmallVector<Type> types(tensors + 2, LLVM::LLVMPointerType::get(getContext(), globalSpace));
  for (Type type : kernel.getBody()->getArgumentTypes()) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    types.append(tensor ? tensor.getRank() : 1, getI64Type());
  }
  function = startFunction(into, info->name, types);
  function->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(), getUnitAttr());
  // With both attributes, inputs are read through the non-coherent cache.
  for (unsigned number = 0; number < tensors; ++number) {
    function.setArgAttr(number, LLVM::LLVMDialect::getNoAliasAttrName(), getUnitAttr());
    if (number < info->inputs)
      function.setArgAttr(number, LLVM::LLVMDialect::getReadonlyAttrName(), getUnitAttr());
  }
  bindArguments(function.getArguments(), function.getArgument(tensors),
                [&](std::uint32_t slot) { return function.getArgument(tensors + 2 + slot); });
}

std::unique_ptr<module::KernelT> GpuBuilder::finish(std::uint32_t threads) {
  func::ReturnOp::create(*this);
  function->setAttr(NVVM::NVVMDialect::getMaxntidAttrName(),
                    getDenseI32ArrayAttr({static_cast<std::int32_t>(threads)}));
  info->threads = threads;
  return std::move(info);
}

void GpuBuilder::planForResident(std::int32_t workgroups) {
  function->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(), getI32IntegerAttr(workgroups));
}

Value GpuBuilder::slotValue(std::uint32_t slot) {
  return arith::IndexCastOp::create(*this, getIndexType(),
                                    function.getArgument(info->inputs + info->outputs + 2 + slot));
}

Value GpuBuilder::scratch() { return function.getArgument(info->inputs + info->outputs + 1); }

Value GpuBuilder::sharedMemory(std::int64_t bytes) {
  OpBuilder outside(function);
  auto global = LLVM::GlobalOp::create(
      outside, getLoc(), LLVM::LLVMArrayType::get(getI8Type(), bytes), /*isConstant=*/false,
      LLVM::Linkage::Internal, info->name + "_shared", Attribute(), /*alignment=*/32, sharedSpace);
  return LLVM::AddressOfOp::create(*this, global);
}

template <typename Op>
Value GpuBuilder::readRegister() {
  return arith::IndexCastUIOp::create(*this, getIndexType(), Op::create(*this, getI32Type()));
}

Value GpuBuilder::threadId() { return readRegister<NVVM::ThreadIdXOp>(); }
Value GpuBuilder::workgroupId() { return readRegister<NVVM::BlockIdXOp>(); }
Value GpuBuilder::workgroupCount() { return readRegister<NVVM::GridDimXOp>(); }

void GpuBuilder::barrier() { NVVM::Barrier0Op::create(*this); }

Value GpuBuilder::shuffleXor(Value value, Value bits) {
  Type word = getI32Type();
  Value distance = arith::IndexCastOp::create(*this, word, bits);
  Value allLanes = arith::ConstantIntOp::create(*this, word, -1);
  Value lastLane = arith::ConstantIntOp::create(*this, word, module::gpu::warpLanes - 1);
  auto shuffle = [&](Value part) -> Value {
    return NVVM::ShflOp::create(*this, part.getType(), allLanes, part, distance, lastLane,
                                NVVM::ShflKind::bfly, UnitAttr());
  };
  if (value.getType().getIntOrFloatBitWidth() == 32)
    return shuffle(value);
  Value halves = LLVM::BitcastOp::create(*this, VectorType::get(2, word), value);
  for (std::int64_t half : {0, 1}) {
    Value position = LLVM::ConstantOp::create(*this, word, half);
    Value moved = shuffle(LLVM::ExtractElementOp::create(*this, halves, position));
    halves = LLVM::InsertElementOp::create(*this, halves, moved, position);
  }
  return LLVM::BitcastOp::create(*this, value.getType(), halves);
}

/// A fault returns from its function, so `body` gets one, which is inlined after the lowering.
Values GpuBuilder::contained(function_ref<Values()> body) {
  func::FuncOp part;
  Values results;
  {
    InsertionGuard guard(*this);
    part = startFunction(into, info->name + "_part" + std::to_string(parts++), {});
    results = body();
    func::ReturnOp::create(*this, results);
  }
  // The regions around the call may have no op yet, so values can't be asked for their ancestors.
  DenseSet<Block*> inside;
  part.walk([&](Block* block) { inside.insert(block); });
  Values captured;
  DenseMap<Value, Value> arguments;
  part.walk([&](Operation* op) {
    for (OpOperand& operand : op->getOpOperands()) {
      if (inside.contains(operand.get().getParentBlock()))
        continue;
      Value& argument = arguments[operand.get()];
      if (!argument) {
        captured.push_back(operand.get());
        argument = part.front().addArgument(operand.get().getType(), getLoc());
      }
      operand.set(argument);
    }
  });
  part.setType(getFunctionType(part.front().getArgumentTypes(), ValueRange(results).getTypes()));
  return func::CallOp::create(*this, part, captured).getResults();
}

Values GpuBuilder::ifElse(Value condition, function_ref<Values()> then,
                          function_ref<Values()> otherwise) {
  if (std::optional<std::int64_t> known = getConstantIntValue(condition))
    return *known != 0 ? then() : otherwise();
  auto arm = [this](function_ref<Values()> body) {
    return [this, body](OpBuilder& nested, Location) {
      InsertionGuard guard(*this);
      setInsertionPointToEnd(nested.getBlock());
      scf::YieldOp::create(*this, body());
    };
  };
  OpBuilder outer = *this;
  return scf::IfOp::create(outer, getLoc(), condition, arm(then), arm(otherwise)).getResults();
}

void GpuBuilder::when(Value condition, function_ref<void()> then) {
  auto run = [&] {
    then();
    return Values{};
  };
  ifElse(condition, run, [] { return Values{}; });
}

Value GpuBuilder::less(Value left, Value right) {
  return createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt, left, right);
}

Value GpuBuilder::equal(Value left, Value right) {
  return createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, left, right);
}

Value GpuBuilder::select(Value condition, Value yes, Value no) {
  return createOrFold<arith::SelectOp>(condition, yes, no);
}

Value GpuBuilder::ceilDiv(Value value, std::int64_t divisor) {
  return div(add(value, index(divisor - 1)), index(divisor));
}

Value GpuBuilder::lowBits(Value value, Value count) {
  return both(value, sub(shl(index(1), count), index(1)));
}

Value GpuBuilder::ceilLog2(Value value) {
  if (std::optional<std::int64_t> known = getConstantIntValue(value))
    return index(llvm::Log2_64_Ceil(std::max<std::int64_t>(*known, 1)));
  Value below =
      arith::IndexCastOp::create(*this, getI64Type(), sub(max(value, index(1)), index(1)));
  Value zeros = math::CountLeadingZerosOp::create(*this, below);
  return sub(index(64), arith::IndexCastOp::create(*this, getIndexType(), zeros));
}

} // namespace irfarm::compiler
