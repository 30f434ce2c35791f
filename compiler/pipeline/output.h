#pragma once

#include <llvm/ADT/StringRef.h>
#include <system_error>

namespace irfarm::compiler {

/// Writes all of `contents`, or leaves an older file as it was. "-" is standard output.
std::error_code replaceFile(llvm::StringRef path, llvm::StringRef contents);

/// Whether the two name one plain file.
bool wouldOverwrite(llvm::StringRef output, llvm::StringRef input);

} // namespace irfarm::compiler
