#include "compiler/codegen/host_backend.h"

#include "compiler/codegen/llvm_passes.h"

#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

namespace irfarm::compiler {

using namespace llvm;

HostBackend::HostBackend(unsigned optLevel) : optLevel(optLevel) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  for (const auto& feature : sys::getHostCPUFeatures())
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  llvm::sort(features);
}

void HostBackend::describe(module::ModuleT& module) const {
  module.architecture = Triple(sys::getProcessTriple()).getArchName();
  for (const std::string& feature : features)
    if (feature.starts_with('+'))
      module.cpu_features.push_back(feature.substr(1));
}

Expected<std::string> HostBackend::compile(Module& code) const {
  Triple triple(sys::getProcessTriple());
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return createStringError(problem);
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      triple, sys::getHostCPUName(), join(features, ","), TargetOptions(), Reloc::PIC_,
      std::nullopt, *CodeGenOpt::getLevel(static_cast<int>(optLevel))));
  code.setTargetTriple(triple);
  code.setDataLayout(machine->createDataLayout());
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = tuning.LoopInterleaving = optLevel >= 2;
  tuning.LoopUnrolling = optLevel >= 3;
  return optimizeAndEmit(code, *machine, tuning, CodeGenFileType::ObjectFile);
}

} // namespace irfarm::compiler
