#include "compiler/codegen/codegen.h"

#include "compiler/codegen/bytecode_writer.h"
#include "compiler/codegen/host_backend.h"
#include "compiler/codegen/kernel_loops.h"
#include "compiler/codegen/to_llvm.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <mlir/IR/Threading.h>

namespace irfarm::compiler {
namespace {

/// Enough to amortise LLVM's set-up, and few enough to bound its memory and to feed many threads.
constexpr std::size_t kernelsPerObject = 32;

} // namespace

mlir::LogicalResult generateCode(mlir::ModuleOp source, const CodegenOptions& options,
                                 Program& program) {
  auto kernels = llvm::to_vector(source.getOps<irf::KernelOp>());
  module::ModuleT& module = program.module;
  HostBackend backend(options.optLevel);
  backend.describe(module);
  module.kernels.resize(kernels.size());
  program.objects.resize(llvm::divideCeil(kernels.size(), kernelsPerObject));
  if (!kernels.empty())
    loadLoweringDialects(*source.getContext());

  auto compileObject = [&](std::size_t object) -> mlir::LogicalResult {
    mlir::OwningOpRef<mlir::ModuleOp> batch = mlir::ModuleOp::create(source.getLoc());
    std::size_t end = std::min(kernels.size(), (object + 1) * kernelsPerObject);
    for (std::size_t number = object * kernelsPerObject; number < end; ++number)
      module.kernels[number] = emitHostKernel(kernels[number], *batch, options.optLevel >= 2);
    llvm::LLVMContext context;
    std::unique_ptr<llvm::Module> code = lowerToLlvm(*batch, context, options.optLevel >= 2);
    if (!code)
      return mlir::failure();
    llvm::Expected<std::string> bytes = backend.compile(*code);
    if (!bytes)
      return mlir::emitError(source.getLoc(), llvm::toString(bytes.takeError()));
    program.objects[object] = std::move(*bytes);
    return mlir::success();
  };
  if (failed(
          failableParallelForEachN(source.getContext(), 0, program.objects.size(), compileObject)))
    return mlir::failure();
  return writeBytecode(source, module);
}

} // namespace irfarm::compiler
