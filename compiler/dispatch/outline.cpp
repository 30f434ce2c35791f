#include "compiler/dispatch/dispatch.h"
#include "compiler/dispatch/host_ops.h"

#include <unordered_map>

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// Equal for kernels that differ only in their names and locations.
std::size_t hashBody(irf::KernelOp kernel) {
  DenseMap<Value, unsigned> numbers;
  auto number = [&](Value value) {
    return llvm::hash_combine(numbers.try_emplace(value, numbers.size()).first->second,
                              value.getType());
  };
  llvm::hash_code hash(0);
  for (Value argument : kernel.getBody()->getArguments())
    hash = llvm::hash_combine(hash, number(argument));
  kernel.getRegion().walk<WalkOrder::PreOrder>([&](Operation* op) {
    for (Region& region : op->getRegions())
      if (!region.empty())
        llvm::for_each(region.getArguments(), number);
    hash = llvm::hash_combine(hash, op->getName(), op->hashProperties());
    for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
      hash = llvm::hash_combine(hash, number(value));
  });
  return hash;
}

class Outliner {
public:
  explicit Outliner(ModuleOp module) : module(module), symbols(module) {}

  LogicalResult outline(DestinationStyleOpInterface root) {
    if (Operation* op = findNonKernelOp(root))
      return emitError(op->getLoc())
             << "cannot compile '" << op->getName() << "' inside the body of an op on tensors";
    if (root->getNumResults() == 0)
      return emitError(root.getLoc(), "cannot compile a linalg op that has no result");

    OpBuilder builder(module.getContext());
    auto kernel = irf::KernelOp::create(builder, root.getLoc(), "kernel");
    Block& body = kernel.getRegion().emplaceBlock();
    OpBuilder host(root);
    Operation* next = root->getNextNode();
    root->moveBefore(&body, body.end());
    host.setInsertionPoint(next);
    builder.setInsertionPoint(root);

    SmallVector<Value> inputs;
    SmallVector<Value> outputs = root.getDpsInits();
    DenseMap<Value, Value> inside;
    auto addInput = [&](Value value) {
      inputs.push_back(value);
      return body.addArgument(value.getType(), root.getLoc());
    };
    for (OpOperand& operand : root->getOpOperands())
      if (!root.isDpsInit(&operand))
        operand.set(addInput(operand.get()));
    for (Region& payload : root->getRegions())
      payload.walk([&](Operation* op) {
        for (OpOperand& operand : op->getOpOperands()) {
          Value value = operand.get();
          if (payload.isAncestor(value.getParentRegion()))
            continue;
          Value& local = inside[value];
          if (!local && !irf::isTensor(value) && value.getDefiningOp<arith::ConstantOp>())
            local = builder.clone(*value.getDefiningOp())->getResult(0);
          else if (!local)
            local = addInput(value);
          operand.set(local);
        }
      });
    for (OpOperand& output : root.getDpsInitsMutable())
      output.set(body.addArgument(output.get().getType(), root.getLoc()));

    auto dispatch = irf::DispatchOp::create(host, root.getLoc(), root->getResultTypes(), "kernel",
                                            inputs, outputs);
    dispatch.setAsserts(!isMemoryEffectFree(root));
    root->replaceAllUsesWith(dispatch);
    dispatch.setKernel(intern(kernel).getSymName());
    return success();
  }

private:
  /// Adds `kernel` to the module, or erases it in favour of an identical one.
  irf::KernelOp intern(irf::KernelOp kernel) {
    SmallVector<irf::KernelOp, 1>& candidates = kernels[hashBody(kernel)];
    for (irf::KernelOp other : candidates)
      if (OperationEquivalence::isRegionEquivalentTo(&kernel.getRegion(), &other.getRegion(),
                                                     OperationEquivalence::IgnoreLocations)) {
        kernel.erase();
        return other;
      }
    kernel.setSymName("kernel_" + std::to_string(count++));
    symbols.insert(kernel, module.getBody()->end());
    return candidates.emplace_back(kernel);
  }

  ModuleOp module;
  SymbolTable symbols;
  std::unordered_map<std::size_t, SmallVector<irf::KernelOp, 1>> kernels;
  std::size_t count = 0;
};

} // namespace

LogicalResult outlineKernels(ModuleOp module) {
  Outliner outliner(module);
  bool ok = true;
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
    irf::walkHostOps(function.getBody(), [&](Operation* op) {
      if (!isa<linalg::GenericOp, tensor::InsertSliceOp>(op))
        return true;
      ok = ok && succeeded(outliner.outline(cast<DestinationStyleOpInterface>(op)));
      return false;
    });
  return success(ok);
}

} // namespace irfarm::compiler
