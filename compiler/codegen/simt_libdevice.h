#pragma once

#include <llvm/Support/Error.h>

namespace llvm {
class Function;
} // namespace llvm

namespace irfarm::compiler {

/// Gives the declaration of a `__nv_` function a body that needs only the C library.
llvm::Error defineWithLibm(llvm::Function& function);

} // namespace irfarm::compiler
