#pragma once

#include "runtime/module/module.h"

#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace irfarm::compiler {

/// LLVM's optimiser and code generator for the CPU that the compiler runs on.
class HostBackend {
public:
  explicit HostBackend(unsigned optLevel);

  /// Records the architecture and the CPU features that the code may use.
  void describe(module::ModuleT& module) const;

  /// Returns a position-independent object file. Thread-safe.
  llvm::Expected<std::string> compile(llvm::Module& code) const;

private:
  unsigned optLevel;
  std::vector<std::string> features; ///< Sorted, each with its `+` or `-`.
};

} // namespace irfarm::compiler
