#include "compiler/hierarchy/hierarchy.h"

#include "compiler/hierarchy/steps.h"
#include "compiler/verify/inner_refs.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

bool hasHierarchy(ModuleOp top) {
  return llvm::any_of(*top.getBody(), [](Operation& op) {
    return isa<irf::ModuleOp, irf::PathOp, irf::BindOp, irf::VerbatimOp>(op);
  });
}

/// Returns what is left of the budget.
FailureOr<Budget> verifyAndInline(ModuleOp top, Metrics& metrics) {
  LabelTables tables;
  if (failed(tables.build(top)) || failed(checkNamespace(top, tables)))
    return failure();
  auto order = orderModules(tables);
  if (failed(order))
    return failure();
  Budget budget(top, tables);
  FailureOr<std::int64_t> inlined = inlineInstances(top, tables, *order, budget);
  if (failed(inlined))
    return failure();
  metrics.count("deabstract.inlined_instances", *inlined, "instances", /*lowerIsBetter=*/false);
  return budget;
}

} // namespace

LogicalResult runInlineInstances(ModuleOp module, const Options&, Metrics& metrics) {
  return success(!hasHierarchy(module) || succeeded(verifyAndInline(module, metrics)));
}

LogicalResult flattenHierarchy(ModuleOp module, Metrics& metrics) {
  if (!hasHierarchy(module))
    return success();
  FailureOr<Budget> budget = verifyAndInline(module, metrics);
  LabelTables tables;
  if (failed(budget) || failed(tables.build(module)))
    return failure();
  FailureOr<std::int64_t> watches = placeWatches(module, tables, *budget);
  if (failed(watches))
    return failure();
  metrics.count("deabstract.watches", *watches, "watches");
  lowerModules(module, tables);
  return success();
}

} // namespace irfarm::compiler
