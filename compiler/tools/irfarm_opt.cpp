#include "compiler/pipeline/nesting.h"
#include "compiler/pipeline/passes.h"

#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/ToolOutputFile.h>
#include <mlir/Support/FileUtilities.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <mlir/Transforms/Passes.h>

int main(int argc, char** argv) {
  mlir::DialectRegistry registry;
  irfarm::irf::registerDialects(registry);
  irfarm::compiler::registerPasses();
  mlir::registerCanonicalizer();
  mlir::registerCSE();
  auto [inputName, outputName] = mlir::registerAndParseCLIOptions(
      argc, argv,
      "Runs phases of irfarm-compile as passes, and prints the IR.\n\n"
      "Example:\n  irfarm-opt mlp.mlir --deabstract --dispatch --schedule\n",
      registry);
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, inputName, outputName, registry));

  // The input is opened here, so that its nesting is checked before MLIR parses it.
  llvm::InitLLVM llvm(argc, argv);
  std::string problem;
  auto input = mlir::openInputFile(inputName, &problem);
  auto output = input ? mlir::openOutputFile(outputName, &problem) : nullptr;
  if (!output) {
    llvm::errs() << problem << '\n';
    return EXIT_FAILURE;
  }
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input->getMemBufferRef()), {});
  if (!irfarm::compiler::checkNesting(sources) ||
      failed(mlir::MlirOptMain(output->os(), std::move(input), registry, config)))
    return EXIT_FAILURE;
  output->keep();
}
