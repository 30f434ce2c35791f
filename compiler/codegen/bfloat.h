#pragma once

#include "compiler/dialect/irf.h"

namespace irfarm::compiler {

/// Leaves no value of bf16: its bits are held in an i16, and each op is computed in f32 and then
/// rounded. LLVM's own lowering needs a library that a machine may lack, and flushes subnormals on
/// some processors.
void emulateBfloat(mlir::ModuleOp module);

} // namespace irfarm::compiler
