#include "compiler/pipeline/passes.h"

#include "compiler/deabstract/deabstract.h"
#include "compiler/dispatch/dispatch.h"
#include "compiler/schedule/schedule.h"
#include "compiler/verify/verify.h"

#include <mlir/IR/Verifier.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

template <typename Op>
std::int64_t countOps(ModuleOp module) {
  std::int64_t count = 0;
  module.getBodyRegion().walk([&](Op) { ++count; });
  return count;
}

LogicalResult runVerify(ModuleOp module, const Options&, Metrics&) {
  return success(succeeded(verify(module)) && succeeded(checkInput(module)));
}

LogicalResult runDeabstract(ModuleOp module, const Options&, Metrics& metrics) {
  metrics.count("deabstract.inlined_calls", inlineCalls(module), "calls", /*lowerIsBetter=*/false);
  simplify(module);
  metrics.count("deabstract.ops", countOps<Operation*>(module), "ops");
  return success();
}

LogicalResult runDispatch(ModuleOp module, const Options& options, Metrics& metrics) {
  if (failed(decompose(module)))
    return failure();
  resolveShapes(module);
  simplify(module);
  if (options.fusion && fuseProducers(module) > 0)
    simplify(module);
  if (failed(outlineKernels(module)))
    return failure();
  simplify(module);
  metrics.count("dispatch.dispatches", countOps<irf::DispatchOp>(module), "dispatches");
  metrics.count("dispatch.kernels", countOps<irf::KernelOp>(module), "kernels");
  return success();
}

LogicalResult runSchedule(ModuleOp module, const Options&, Metrics& metrics) {
  metrics.count("schedule.peak_bytes", orderForMemory(module), "bytes");
  assignLifetimes(module);
  return success();
}

constexpr std::array phases{
    IrPhase{"verify", "check-input", "Refuse what irfarm-compile cannot compile", runVerify},
    IrPhase{"deabstract", "deabstract", "Inline calls and simplify", runDeabstract},
    IrPhase{"dispatch", "dispatch", "Fuse tensor ops and outline them as kernels", runDispatch},
    IrPhase{"schedule", "schedule", "Order host code and assign tensor lifetimes", runSchedule}};

class PhasePass : public PassWrapper<PhasePass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PhasePass)

  explicit PhasePass(const IrPhase& phase) : phase(phase) {}

  StringRef getName() const override { return phase.passName; }
  StringRef getArgument() const override { return phase.passName; }
  StringRef getDescription() const override { return phase.summary; }

  void getDependentDialects(DialectRegistry& registry) const override {
    irf::registerDialects(registry);
  }

  void runOnOperation() override {
    Metrics unused;
    if (failed(phase.run(getOperation(), Options(), unused)))
      signalPassFailure();
  }

private:
  const IrPhase& phase;
};

} // namespace

ArrayRef<IrPhase> irPhases() { return phases; }

void registerPasses() {
  for (const IrPhase& phase : phases)
    registerPass([&phase] { return std::make_unique<PhasePass>(phase); });
}

} // namespace irfarm::compiler
