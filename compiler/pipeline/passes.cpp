#include "compiler/pipeline/passes.h"

#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

class PhasePass : public PassWrapper<PhasePass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PhasePass)

  explicit PhasePass(const IrPhase& phase) : phase(phase) {}
  PhasePass(const PhasePass& other) : PassWrapper(other), phase(other.phase) {}

  StringRef getName() const override { return phase.passName; }
  StringRef getArgument() const override { return phase.passName; }
  StringRef getDescription() const override { return phase.summary; }

  void getDependentDialects(DialectRegistry& registry) const override {
    irf::registerDialects(registry);
  }

  void runOnOperation() override {
    Options options;
    for (const std::string& name : legacy) {
      if (!llvm::is_contained(legacyNames, name)) {
        emitError(getOperation().getLoc()) << "unknown algorithm '" << name << "'";
        return signalPassFailure();
      }
      options.legacy.insert(name);
    }
    Metrics metrics;
    if (failed(phase.run(getOperation(), options, metrics)))
      return signalPassFailure();
    if (printMetrics)
      llvm::errs() << metrics.toJson();
  }

private:
  ListOption<std::string> legacy{*this, "legacy", llvm::cl::desc("Earlier algorithms to use")};
  Option<bool> printMetrics{*this, "metrics", llvm::cl::desc("Print counters to standard error")};
  const IrPhase& phase;
};

} // namespace

void registerPasses() {
  for (const IrPhase& phase : irPhases())
    registerPass([&phase] { return std::make_unique<PhasePass>(phase); });
}

} // namespace irfarm::compiler
