#include "compiler/pipeline/passes.h"

#include "compiler/deabstract/deabstract.h"
#include "compiler/dispatch/dispatch.h"
#include "compiler/schedule/schedule.h"
#include "compiler/verify/verify.h"

namespace irfarm::compiler {
namespace {

constexpr std::array phases{
    IrPhase{"verify", "check-input", "Refuse what irfarm-compile cannot compile", runVerify},
    IrPhase{"deabstract", "deabstract", "Inline calls and simplify", runDeabstract},
    IrPhase{"dispatch", "dispatch", "Fuse tensor ops and outline them as kernels", runDispatch},
    IrPhase{"schedule", "schedule", "Order host code and assign tensor lifetimes", runSchedule}};

} // namespace

llvm::ArrayRef<IrPhase> irPhases() { return phases; }

} // namespace irfarm::compiler
