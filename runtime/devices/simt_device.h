#pragma once

#include "runtime/devices/device.h"

namespace irfarm::runtime {

/// Runs GPU kernels on the CPU, and throws ExecutionError for one that breaks the rules of a GPU.
/// Work finishes before the call that submits it returns.
std::unique_ptr<Device> openSimtDevice(const module::ModuleT& module);

} // namespace irfarm::runtime
