#include "compiler/dispatch/dispatch.h"

#include "compiler/deabstract/deabstract.h"
#include "compiler/dispatch/reductions.h"

namespace irfarm::compiler {
namespace {

template <typename Op>
std::int64_t countOps(mlir::ModuleOp module) {
  std::int64_t count = 0;
  module.getBodyRegion().walk([&](Op) { ++count; });
  return count;
}

} // namespace

mlir::LogicalResult runDispatch(mlir::ModuleOp module, const Options& options, Metrics& metrics) {
  if (failed(decompose(module)))
    return mlir::failure();
  widenAccumulators(module);
  resolveShapes(module);
  simplify(module);
  if (options.fusion && fuseProducers(module) > 0)
    simplify(module);
  if (options.isGpu()) {
    markReductions(module, options.fusion);
    if (options.fusion)
      fuseProducers(module);
  }
  if (failed(outlineKernels(module)))
    return mlir::failure();
  simplify(module);
  metrics.count("dispatch.dispatches", countOps<irf::DispatchOp>(module), "dispatches");
  metrics.count("dispatch.kernels", countOps<irf::KernelOp>(module), "kernels");
  return mlir::success();
}

} // namespace irfarm::compiler
