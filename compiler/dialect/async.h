#pragma once

#include "compiler/dialect/irf.h"

#define GET_OP_CLASSES
#include "compiler/dialect/async.h.inc"

namespace irfarm::irf {

/// Checks that on every path exactly one op takes `token`: a done, or a call, loop or terminator
/// that passes it on. It is no op's verifier, because a token may sit in a slot or a struct until
/// deabstraction, and is shared and released after scheduling.
mlir::LogicalResult verifyFinishedOnce(mlir::Value token);

} // namespace irfarm::irf
