#pragma once

#include <cstdint>
#include <llvm/Support/Error.h>
#include <span>
#include <string>

namespace irfarm::compiler {

struct PtxasReport {
  std::int64_t registers = 0;  ///< Of a thread, in the kernel that needs most.
  std::int64_t spillBytes = 0; ///< Stored and loaded, over all functions.
};

/// Assembles each PTX unit in a temporary folder, only for the report. Fails if `program` refuses.
llvm::Expected<PtxasReport> runPtxas(const std::string& program, const std::string& architecture,
                                     std::span<const std::string> units);

} // namespace irfarm::compiler
