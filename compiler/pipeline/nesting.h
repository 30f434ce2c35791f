#pragma once

#include <llvm/Support/SourceMgr.h>

namespace irfarm::compiler {

/// Prints an error and returns false if the main buffer is text that nests too deep, in brackets or
/// through aliases. MLIR's parser and printer recurse over both, and spell an alias out in full.
bool checkNesting(const llvm::SourceMgr& sources);

} // namespace irfarm::compiler
