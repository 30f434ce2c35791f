#pragma once

#include <llvm/Support/CodeGen.h>
#include <llvm/Support/Error.h>

namespace llvm {
class Module;
class PipelineTuningOptions;
class TargetMachine;
} // namespace llvm

namespace irfarm::compiler {

/// Runs LLVM's optimiser at the machine's level, and then its code generator.
llvm::Expected<std::string> optimizeAndEmit(llvm::Module& code, llvm::TargetMachine& machine,
                                            const llvm::PipelineTuningOptions& tuning,
                                            llvm::CodeGenFileType fileType);

} // namespace irfarm::compiler
