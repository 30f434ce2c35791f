#include "compiler/codegen/host_kernel.h"

#include "compiler/codegen/kernel_builder.h"

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// Inlining turns `noalias` arguments into a list of scopes on every access, and LLVM then takes
/// cubic time in their number. Fusion stays well below this.
constexpr unsigned maxInlinedTensors = 32;

/// The part of each loop that `workgroup` runs. It also records the grid.
Bounds tileBounds(KernelBuilder& b, const LoopPlan& plan, Value workgroup) {
  Bounds bounds{Values(b.extents.size(), b.index(0)), {}};
  for (const Extent& extent : b.extents)
    bounds.upper.push_back(extent.value);
  Value rest = workgroup;
  for (unsigned loop : llvm::reverse(plan.order)) {
    if (plan.tiles[loop] == 0)
      continue;
    b.info->grid.emplace_back(b.extents[loop].slot, plan.tiles[loop]);
    Value tile = b.index(plan.tiles[loop]);
    Value count = b.createOrFold<arith::CeilDivUIOp>(bounds.upper[loop], tile);
    bounds.lower[loop] =
        b.createOrFold<arith::MulIOp>(b.createOrFold<arith::RemUIOp>(rest, count), tile);
    Value end = b.createOrFold<arith::AddIOp>(bounds.lower[loop], tile);
    std::optional<std::int64_t> extent = getConstantIntValue(bounds.upper[loop]);
    bool divides = extent && *extent % plan.tiles[loop] == 0;
    bounds.upper[loop] = divides ? end : b.createOrFold<arith::MinSIOp>(end, bounds.upper[loop]);
    rest = b.createOrFold<arith::DivUIOp>(rest, count);
  }
  return bounds;
}

} // namespace

std::unique_ptr<module::KernelT> emitHostKernel(irf::KernelOp kernel, ModuleOp into,
                                                bool reassociate) {
  KernelBuilder b(kernel, reassociate);
  unsigned tensors = b.info->inputs + b.info->outputs;
  Type pointer = LLVM::LLVMPointerType::get(b.getContext());
  auto loadWord = [&](Type type, Value table, unsigned number) -> Value {
    return LLVM::LoadOp::create(b, type, b.address(type, table, b.index(number)));
  };

  // Only a function's arguments can be declared not to alias, so the work has a function of its
  // own, which takes the buffers and the fault word one by one.
  SmallVector<Type> types(tensors + 2, pointer);
  types.push_back(b.getI64Type());
  func::FuncOp work = b.startFunction(into, b.info->name + "_work", types);
  work->setAttr("llvm.linkage", LLVM::LinkageAttr::get(b.getContext(), LLVM::Linkage::Internal));
  if (tensors > maxInlinedTensors)
    work->setAttr("passthrough", b.getStrArrayAttr({"noinline"}));
  for (unsigned number = 0; number <= tensors; ++number)
    work.setArgAttr(number, LLVM::LLVMDialect::getNoAliasAttrName(), b.getUnitAttr());
  b.bindArguments(work.getArguments(), work.getArgument(tensors), [&](std::uint32_t slot) {
    return loadWord(b.getI64Type(), work.getArgument(tensors + 1), slot);
  });
  Value workgroup = arith::IndexCastOp::create(b, b.getIndexType(), work.getArguments().back());
  LoopPlan plan = planHostLoops(b.space);
  b.emitLoops(plan.order, tileBounds(b, plan, workgroup));
  func::ReturnOp::create(b);

  func::FuncOp entry = b.startFunction(into, b.info->name, ArrayRef(types).take_back(3));
  Values operands;
  for (unsigned number = 0; number <= tensors; ++number)
    operands.push_back(loadWord(pointer, entry.getArgument(0), number));
  llvm::append_range(operands, entry.getArguments().drop_front());
  func::CallOp::create(b, work, operands);
  func::ReturnOp::create(b);
  return std::move(b.info);
}

} // namespace irfarm::compiler
