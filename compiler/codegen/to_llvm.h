#pragma once

#include "compiler/dialect/irf.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace irfarm::compiler {

/// Loads what kernels lower through. It must run before threads start to lower them.
void loadLoweringDialects(mlir::MLIRContext& context);

/// Lowers functions of scf, arith and math ops in place, and translates them. `approximate` swaps
/// f32 exp, tanh and erf for polynomials, which vectorise. Returns null after reporting an error.
std::unique_ptr<llvm::Module> lowerToLlvm(mlir::ModuleOp module, llvm::LLVMContext& context,
                                          bool approximate);

/// The same for GPU kernels, which call libdevice. Both `cuda` and `simt` start from its result.
std::unique_ptr<llvm::Module> lowerGpuToLlvm(mlir::ModuleOp module, llvm::LLVMContext& context);

} // namespace irfarm::compiler
