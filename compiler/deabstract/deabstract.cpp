#include "compiler/deabstract/deabstract.h"

namespace irfarm::compiler {

mlir::LogicalResult runDeabstract(mlir::ModuleOp module, const Options& options, Metrics& metrics) {
  if (options.deabstraction)
    metrics.count("deabstract.inlined_calls", inlineCalls(module), "calls",
                  /*lowerIsBetter=*/false);
  simplify(module);
  metrics.count("deabstract.ops", irf::countOps(module), "ops");
  return mlir::success();
}

} // namespace irfarm::compiler
