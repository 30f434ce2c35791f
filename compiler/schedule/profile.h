#pragma once

#include "compiler/schedule/core/problem.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>

namespace irfarm::compiler::schedule {

/// Measured times, by the symbol of a kernel or the name of a transfer.
struct Profile {
  /// The JSON holds the same two tables, in microseconds.
  static llvm::Expected<Profile> read(llvm::StringRef path);

  llvm::StringMap<Cycles> costs;
  llvm::StringMap<Cycles> latencies;
};

} // namespace irfarm::compiler::schedule
