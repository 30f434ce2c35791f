#pragma once

#include <string>

namespace irfarm::launcher {

/// Asks the CUDA driver for the GPUs that this process may use. The first line is the driver's
/// version, and each other a GPU's UUID, compute capability and model, in CUDA's order. Throws
/// std::runtime_error with the reason if there are none.
///
/// A process that has started the driver must not fork, so this runs in one of its own.
std::string probeGpus();

} // namespace irfarm::launcher
