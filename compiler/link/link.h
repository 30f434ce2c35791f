#pragma once

#include <cstdint>
#include <llvm/Support/Error.h>
#include <span>
#include <string>
#include <vector>

namespace irfarm::compiler {

/// Links ELF objects into a shared object, with lld in this process and a temporary folder. Calls
/// to libm and libgcc stay undefined, for the runtime's own copies to serve. Not thread-safe.
llvm::Expected<std::vector<std::uint8_t>> linkSharedObject(std::span<const std::string> objects);

} // namespace irfarm::compiler
