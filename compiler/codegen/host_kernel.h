#pragma once

#include "compiler/dialect/irf.h"
#include "runtime/module/module.h"

namespace irfarm::compiler {

/// Adds to `into` a function with the signature of module::HostKernel, as scf loops over raw
/// pointers, and returns what the runtime needs to launch it. `reassociate` lets LLVM vectorise
/// f32 and f64 reductions.
std::unique_ptr<module::KernelT> emitHostKernel(irf::KernelOp kernel, mlir::ModuleOp into,
                                                bool reassociate);

} // namespace irfarm::compiler
