#include "compiler/pipeline/nesting.h"
#include "compiler/pipeline/output.h"
#include "compiler/pipeline/passes.h"

#include <llvm/Support/InitLLVM.h>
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
  if (input && irfarm::compiler::wouldOverwrite(outputName, inputName))
    problem = outputName + " is the input, and is left as it is";
  if (!input || !problem.empty()) {
    llvm::errs() << problem << '\n';
    return EXIT_FAILURE;
  }
  // An older file is replaced only after success.
  std::string text;
  llvm::raw_string_ostream held(text);
  llvm::raw_ostream& output =
      outputName == "-" ? static_cast<llvm::raw_ostream&>(llvm::outs()) : held;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input->getMemBufferRef()), {});
  if (!irfarm::compiler::checkNesting(sources) ||
      failed(mlir::MlirOptMain(output, std::move(input), registry, config)))
    return EXIT_FAILURE;
  if (outputName == "-")
    return EXIT_SUCCESS;
  const std::error_code error = irfarm::compiler::replaceFile(outputName, text);
  if (error)
    llvm::errs() << "cannot write " << outputName << ": " << error.message() << '\n';
  return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
