#pragma once

#include "runtime/devices/fibers.h"
#include "runtime/devices/kernel_library.h"

#include <deque>

namespace irfarm::runtime {

/// A kernel that breaks the rules of a GPU, as opposed to one that reports a fault of the program.
struct SimtViolation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws module::InputError unless the simt module's kernel agrees with its code.
const module::simt::Kernel& simtKernel(const module::ModuleT& module, const KernelLibrary& library,
                                       std::uint32_t index);

/// Runs simt kernels in the calling thread. It keeps the lanes' stacks between launches.
class SimtMachine {
public:
  /// `parameters` are those of gpu_abi.h. Stops after the first workgroup that sets the fault word.
  /// Throws SimtViolation.
  void run(const module::simt::Kernel& kernel, std::string_view name, std::uint32_t workgroups,
           std::uint32_t threads, std::span<const module::simt::Argument> parameters);

private:
  std::deque<Fiber> lanes;
};

} // namespace irfarm::runtime
