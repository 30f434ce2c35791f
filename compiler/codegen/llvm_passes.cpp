#include "compiler/codegen/llvm_passes.h"

#include <array>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

namespace irfarm::compiler {
namespace {

using namespace llvm;

/// The SLP vectoriser takes cubic time in the phis of one block. Past this many, it is skipped.
constexpr std::size_t maxVectorizedPhis = 64;

bool shouldRun(StringRef pass, const Any& unit) {
  if (pass != SLPVectorizerPass::name())
    return true;
  return none_of(*any_cast<const Function*>(unit), [](const BasicBlock& block) {
    return hasNItemsOrMore(block.phis(), maxVectorizedPhis + 1);
  });
}

void optimize(Module& code, TargetMachine& machine, const PipelineTuningOptions& tuning) {
  PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(shouldRun);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  std::array levels{OptimizationLevel::O0, OptimizationLevel::O1, OptimizationLevel::O2,
                    OptimizationLevel::O3};
  builder.buildPerModuleDefaultPipeline(levels.at(static_cast<std::size_t>(machine.getOptLevel())))
      .run(code, modules);
}

} // namespace

Expected<std::string> optimizeAndEmit(Module& code, TargetMachine& machine,
                                      const PipelineTuningOptions& tuning,
                                      CodeGenFileType fileType) {
  for (Function& function : code)
    function.setDoesNotThrow();
  optimize(code, machine, tuning);

  SmallString<0> file;
  raw_svector_ostream stream(file);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, fileType))
    return createStringError("LLVM cannot generate code for " + machine.getTargetTriple().str());
  passes.run(code);
  return std::string(file);
}

} // namespace irfarm::compiler
