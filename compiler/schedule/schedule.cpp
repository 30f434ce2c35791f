#include "compiler/schedule/schedule.h"

namespace irfarm::compiler {

mlir::LogicalResult runSchedule(mlir::ModuleOp module, const Options&, Metrics& metrics) {
  metrics.count("schedule.peak_bytes", orderForMemory(module), "bytes");
  assignLifetimes(module);
  return mlir::success();
}

} // namespace irfarm::compiler
