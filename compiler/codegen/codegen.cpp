#include "compiler/codegen/codegen.h"

#include "compiler/codegen/bytecode_writer.h"
#include "compiler/codegen/gpu_builder.h"
#include "compiler/codegen/gpu_kernel.h"
#include "compiler/codegen/host_backend.h"
#include "compiler/codegen/host_kernel.h"
#include "compiler/codegen/ptx_backend.h"
#include "compiler/codegen/simt_backend.h"
#include "compiler/codegen/to_llvm.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <mlir/IR/Threading.h>

namespace irfarm::compiler {
namespace {

/// Enough to amortise LLVM's set-up, and few enough to bound its memory and to feed many threads.
constexpr std::size_t kernelsPerObject = 32;

/// The steps that differ between targets.
class Backend {
public:
  Backend(const Options& options, module::ModuleT& module) : options(options) {
    module.target = options.target;
    if (options.target == "cuda") {
      ptx.emplace(options);
      module.architecture = options.cuda.architecture;
    } else {
      host.emplace(options.optLevel).describe(module);
    }
  }

  std::unique_ptr<module::KernelT> emit(irf::KernelOp kernel, mlir::ModuleOp batch) const {
    return options.isGpu() ? emitGpuKernel(kernel, batch, options.legacy.contains("reduction"))
                           : emitHostKernel(kernel, batch, options.optLevel >= 2);
  }

  std::unique_ptr<llvm::Module> lower(mlir::ModuleOp batch, llvm::LLVMContext& context) const {
    return options.isGpu() ? lowerGpuToLlvm(batch, context)
                           : lowerToLlvm(batch, context, options.optLevel >= 2);
  }

  llvm::Expected<std::string> compile(llvm::Module& code) const {
    if (ptx)
      return ptx->compile(code);
    if (options.isGpu())
      if (llvm::Error error = retargetForSimt(code))
        return error;
    return host->compile(code);
  }

private:
  const Options& options;
  std::optional<HostBackend> host;
  std::optional<PtxBackend> ptx;
};

} // namespace

mlir::LogicalResult generateCode(mlir::ModuleOp source, const Options& options, Program& program) {
  auto kernels = llvm::to_vector(source.getOps<irf::KernelOp>());
  module::ModuleT& module = program.module;
  Backend backend(options, module);
  module.kernels.resize(kernels.size());
  program.objects.resize(llvm::divideCeil(kernels.size(), kernelsPerObject));
  if (!kernels.empty()) {
    loadLoweringDialects(*source.getContext());
    if (options.isGpu())
      loadGpuDialects(*source.getContext());
  }

  auto compileObject = [&](std::size_t object) -> mlir::LogicalResult {
    mlir::OwningOpRef<mlir::ModuleOp> batch = mlir::ModuleOp::create(source.getLoc());
    std::size_t end = std::min(kernels.size(), (object + 1) * kernelsPerObject);
    for (std::size_t number = object * kernelsPerObject; number < end; ++number) {
      module.kernels[number] = backend.emit(kernels[number], *batch);
      if (!module.kernels[number])
        return mlir::failure();
      if (options.target == "cuda")
        module.kernels[number]->unit = object;
    }
    llvm::LLVMContext context;
    std::unique_ptr<llvm::Module> code = backend.lower(*batch, context);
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
