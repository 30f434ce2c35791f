#include "compiler/pipeline/passes.h"

#include "compiler/deabstract/deabstract.h"
#include "compiler/dispatch/dispatch.h"
#include "compiler/hierarchy/hierarchy.h"
#include "compiler/schedule/schedule.h"
#include "compiler/verify/verify.h"

namespace irfarm::compiler {
namespace {

mlir::LogicalResult flattenAndDeabstract(mlir::ModuleOp module, const Options& options,
                                         Metrics& metrics) {
  return mlir::success(succeeded(flattenHierarchy(module, metrics)) &&
                       succeeded(runDeabstract(module, options, metrics)));
}

constexpr std::array phases{
    IrPhase{"verify", "check-input", "Refuse what irfarm-compile cannot compile", runVerify},
    IrPhase{"", "verify-inner-refs", "Check labels, references and instances", verifyInnerRefs},
    IrPhase{"", "inline-instances", "Inline the instances that paths go through",
            runInlineInstances},
    IrPhase{"deabstract", "deabstract", "Inline, split aggregates and promote slots",
            flattenAndDeabstract},
    IrPhase{"dispatch", "dispatch", "Fuse tensor ops and outline them as kernels", runDispatch},
    IrPhase{"schedule", "schedule", "Order host code and assign tensor lifetimes", runSchedule}};

} // namespace

llvm::ArrayRef<IrPhase> irPhases() { return phases; }

} // namespace irfarm::compiler
