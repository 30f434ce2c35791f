#pragma once

// What the cuda and simt devices have in common.

#include "runtime/module/module.h"

namespace irfarm::runtime {

/// Throws module::InputError if a kernel's workgroup is one that gpu_abi.h does not allow.
void checkWorkgroupSizes(const module::ModuleT& module);

/// The most workgroups of one launch: gpu::maxWorkgroups, or IRFARM_MAX_WORKGROUPS if that is set.
/// Throws module::InputError for a bad value.
std::uint32_t gridLimit();

} // namespace irfarm::runtime
