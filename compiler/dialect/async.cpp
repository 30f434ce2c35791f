#include "compiler/dialect/async.h"

#define GET_OP_CLASSES
#include "compiler/dialect/async.cpp.inc"

namespace irfarm::irf {

void IrfDialect::registerAsyncOps() {
  addOperations<
#define GET_OP_LIST
#include "compiler/dialect/async.cpp.inc" // NOLINT(readability-duplicate-include)
      >();
}

} // namespace irfarm::irf
