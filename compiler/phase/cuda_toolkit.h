#pragma once

// Finds parts of a CUDA toolkit when the compiler runs: under CUDA_HOME or CUDA_PATH, where the
// build found them, beside a ptxas on PATH, or in the usual places. Each function returns a path,
// or an empty string.

#include <string>

namespace irfarm::compiler {

std::string findLibdevice();
std::string findPtxas();

} // namespace irfarm::compiler
