#include "compiler/pipeline/passes.h"

#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <mlir/Transforms/Passes.h>

int main(int argc, char** argv) {
  mlir::DialectRegistry registry;
  irfarm::irf::registerDialects(registry);
  irfarm::compiler::registerPasses();
  mlir::registerCanonicalizer();
  mlir::registerCSE();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv,
                        "Runs phases of irfarm-compile as passes, and prints the IR.\n\n"
                        "Example:\n  irfarm-opt mlp.mlir --deabstract --dispatch --schedule\n",
                        registry));
}
