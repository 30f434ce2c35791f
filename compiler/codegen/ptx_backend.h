#pragma once

#include "compiler/phase/options.h"

#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace irfarm::compiler {

/// What is wrong with a value of `--gpu-arch`, or an empty string.
std::string checkGpuArchitecture(const std::string& name);

/// LLVM's optimiser and code generator for NVIDIA's GPUs.
class PtxBackend {
public:
  /// `options` must outlive it.
  explicit PtxBackend(const Options& options);

  /// Returns a PTX unit, with those functions of libdevice that it calls. Thread-safe.
  llvm::Expected<std::string> compile(llvm::Module& code) const;

private:
  const Options& options;
};

} // namespace irfarm::compiler
