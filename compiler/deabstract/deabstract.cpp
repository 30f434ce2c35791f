#include "compiler/deabstract/deabstract.h"

#include "compiler/deabstract/steps.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

void countWhatIsLeft(ModuleOp module, Metrics& metrics) {
  std::int64_t ops = 0;
  std::int64_t slots = 0;
  std::int64_t memoryOps = 0;
  module.getBodyRegion().walk([&](Operation* op) {
    ++ops;
    slots += isa<irf::SlotOp, memref::AllocaOp>(op);
    memoryOps +=
        isa<irf::LoadOp, irf::StoreOp, irf::DestroyOp, memref::LoadOp, memref::StoreOp>(op);
  });
  metrics.count("deabstract.ops", ops, "ops");
  metrics.count("deabstract.surviving_slots", slots, "slots");
  metrics.count("deabstract.memory_ops", memoryOps, "ops");
}

} // namespace

LogicalResult runDeabstract(ModuleOp module, const Options& options, Metrics& metrics) {
  lowerToCoreOps(module);
  irf::Layouts layouts;
  FailureOr<Survey> survey = surveyModule(module, layouts);
  if (failed(survey))
    return failure();
  metrics.count("deabstract.inlined_calls", options.deabstraction ? inlineCalls(*survey) : 0,
                "calls", /*lowerIsBetter=*/false);

  bool promotes = options.deabstraction && survey->hasSlots;
  SlotSet kept;
  if (promotes && options.legacy.contains("deabstraction"))
    kept = prepareSlotsInOneScan(module);
  if (survey->needsFlattening && failed(flatten(module, layouts)))
    return failure();
  if (promotes && failed(promoteSlots(module, layouts, kept)))
    return failure();
  simplify(module);
  countWhatIsLeft(module, metrics);
  return success();
}

} // namespace irfarm::compiler
