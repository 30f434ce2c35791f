#pragma once

#include "runtime/devices/device.h"

namespace irfarm::runtime {

/// Runs PTX on the `ordinal`th visible GPU, with a stream for each queue.
std::unique_ptr<Device> openCudaDevice(const module::ModuleT& module, unsigned ordinal);

} // namespace irfarm::runtime
