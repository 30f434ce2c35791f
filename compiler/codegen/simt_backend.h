#pragma once

#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace irfarm::compiler {

/// Rewrites GPU code, as it leaves the NVVM lowering, so that HostBackend can compile it for the
/// simt device. Kernels are the functions with the `ptx_kernel` calling convention. Special
/// registers, shuffles, barriers and shared memory become calls into the device, every access to
/// global or shared memory is checked, and libdevice's functions become the C library's. Fails on
/// an NVVM intrinsic that the device does not model.
llvm::Error retargetForSimt(llvm::Module& code);

} // namespace irfarm::compiler
