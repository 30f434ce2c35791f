#pragma once

#include "compiler/dialect/irf.h"

#define GET_OP_CLASSES
#include "compiler/dialect/slots.h.inc"

namespace irfarm::irf {

inline mlir::Type contentOf(mlir::Value address) {
  return mlir::cast<SlotType>(address.getType()).getContent();
}

} // namespace irfarm::irf
