#pragma once

// Modules of one hand-written kernel, for the tests of the GPU devices.

#include "runtime/devices/device.h"

#include <vector>

namespace irfarm::compiler {

using Words = std::vector<std::uint32_t>;

/// `body` is the LLVM IR of kernel `k`. It may use `%data`, `%fault`, `%scratch`, `%tid`, the 64
/// shared words `@tile`, and the lane's word of each memory, `%mine` and `%slot`. The one scalar is
/// the size of the grid. Throws std::runtime_error.
module::ModuleT simtModule(const std::string& body, std::uint32_t threads);

/// Uploads `words`, launches kernel 0 on them with the label "here", and waits for the result.
Words launchOn(runtime::Device& device, runtime::Queue queue, Words words,
               std::uint64_t workgroups);

} // namespace irfarm::compiler
