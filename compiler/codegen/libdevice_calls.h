#pragma once

#include "compiler/dialect/irf.h"

namespace irfarm::compiler {

/// Turns the ops for which a GPU has no exact instruction into calls to libdevice. Upstream's
/// patterns also take such ops as `floor` and `maxnumf`, for which a program then needs a toolkit.
void callLibdevice(mlir::ModuleOp module);

} // namespace irfarm::compiler
