#include "compiler/codegen/host_backend.h"

#include <array>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

namespace irfarm::compiler {
namespace {

using namespace llvm;

void optimize(Module& code, TargetMachine& machine, unsigned optLevel) {
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = tuning.LoopInterleaving = optLevel >= 2;
  tuning.LoopUnrolling = optLevel >= 3;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  std::array levels{OptimizationLevel::O0, OptimizationLevel::O1, OptimizationLevel::O2,
                    OptimizationLevel::O3};
  builder.buildPerModuleDefaultPipeline(levels.at(optLevel)).run(code, modules);
}

} // namespace

HostBackend::HostBackend(unsigned optLevel) : optLevel(optLevel) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  for (const auto& feature : sys::getHostCPUFeatures())
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  llvm::sort(features);
}

void HostBackend::describe(module::ModuleT& module) const {
  module.target = "host";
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
  for (Function& function : code)
    function.setDoesNotThrow();
  optimize(code, *machine, optLevel);

  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile))
    return createStringError("LLVM cannot write object files for " + triple.str());
  passes.run(code);
  return std::string(object);
}

} // namespace irfarm::compiler
