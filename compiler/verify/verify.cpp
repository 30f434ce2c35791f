#include "compiler/verify/verify.h"

#include <mlir/IR/Verifier.h>

namespace irfarm::compiler {

mlir::LogicalResult runVerify(mlir::ModuleOp module, const Options&, Metrics&) {
  return mlir::success(succeeded(mlir::verify(module)) && succeeded(checkInput(module)));
}

} // namespace irfarm::compiler
