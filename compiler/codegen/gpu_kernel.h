#pragma once

#include "compiler/dialect/irf.h"
#include "runtime/module/module.h"

namespace irfarm::compiler {

/// Adds to `into` a kernel in the convention of gpu_abi.h, as scf loops over raw pointers with NVVM
/// ops, and returns what the runtime needs to launch it. `legacyTile` selects the legacy tile of
/// reductions. Returns null after reporting an error.
std::unique_ptr<module::KernelT> emitGpuKernel(irf::KernelOp kernel, mlir::ModuleOp into,
                                               bool legacyTile);

} // namespace irfarm::compiler
