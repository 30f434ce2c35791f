#pragma once

#include "runtime/module/module.h"

namespace irfarm::runtime {

/// Throws module::InputError if the kernels need another architecture, or an x86-64 instruction set
/// that this CPU lacks.
void checkCpu(const module::ModuleT& module);

} // namespace irfarm::runtime
