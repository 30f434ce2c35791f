// Every top-level op is an item of parallel work. The block is a linked list, and a worker reaches
// its item by advancing from the start, so N ops cost N²/2 steps when there are several threads.

#include "compiler/verify/inner_refs.h"

#include <mlir/IR/Threading.h>

namespace irfarm::compiler {

mlir::LogicalResult checkNamespaceLegacy(mlir::ModuleOp top, const LabelTables& tables) {
  return mlir::failableParallelForEach(top.getContext(), *top.getBody(), [&](mlir::Operation& op) {
    return checkReferences(&op, tables);
  });
}

} // namespace irfarm::compiler
