#include "compiler/dispatch/dispatch.h"

#include "compiler/deabstract/deabstract.h"

namespace irfarm::compiler {

mlir::LogicalResult runDispatch(mlir::ModuleOp module, const Options& options, Metrics& metrics) {
  if (failed(decompose(module)))
    return mlir::failure();
  resolveShapes(module);
  simplify(module);
  if (options.fusion && fuseProducers(module) > 0)
    simplify(module);
  if (failed(outlineKernels(module)))
    return mlir::failure();
  simplify(module);
  metrics.count("dispatch.dispatches", irf::countOps<irf::DispatchOp>(module), "dispatches");
  metrics.count("dispatch.kernels", irf::countOps<irf::KernelOp>(module), "kernels");
  return mlir::success();
}

} // namespace irfarm::compiler
