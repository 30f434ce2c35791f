#include "compiler/codegen/ptx_backend.h"

#include "compiler/codegen/llvm_passes.h"
#include "compiler/phase/cuda_toolkit.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace irfarm::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral ptxTriple = "nvptx64-nvidia-cuda";

/// Kernels rely on the memory model that came with it.
constexpr unsigned oldestArchitecture = 70;

const Target& ptxTarget() {
  static const Target* const target = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    std::string problem;
    return TargetRegistry::lookupTarget(Triple(ptxTriple), problem);
  }();
  return *target;
}

Error linkLibdevice(Module& code, const std::string& given) {
  auto isMissing = [](const Function& function) {
    return function.isDeclaration() && !function.isIntrinsic() && !function.use_empty();
  };
  auto needed = find_if(code, isMissing);
  if (needed == code.end())
    return Error::success();
  std::string path = given.empty() ? findLibdevice() : given;
  if (path.empty())
    return createStringError("a kernel calls " + needed->getName() +
                             " of CUDA's libdevice.10.bc, which was not found; name it with "
                             "--libdevice, or set CUDA_HOME");
  auto refuse = [&](const Twine& cause) {
    return createStringError("cannot use " + path + " as libdevice: " + cause);
  };
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return refuse(file.getError().message());
  auto library = getOwningLazyBitcodeModule(std::move(*file), code.getContext());
  if (!library)
    return refuse(toString(library.takeError()));
  (*library)->setTargetTriple(code.getTargetTriple());
  (*library)->setDataLayout(code.getDataLayout());
  if (Linker::linkModules(code, std::move(*library), Linker::LinkOnlyNeeded))
    return refuse("it does not link");
  // LLVM itself answers libdevice's questions about the GPU.
  for (Function& function : code)
    if (isMissing(function) && function.getName().starts_with("__nv_"))
      return refuse("it has no " + function.getName());
  for (GlobalObject& object : code.global_objects()) {
    auto* function = dyn_cast<Function>(&object);
    if (!object.isDeclaration() &&
        (!function || function->getCallingConv() != CallingConv::PTX_Kernel))
      object.setLinkage(GlobalValue::InternalLinkage);
  }
  return Error::success();
}

} // namespace

std::string checkGpuArchitecture(const std::string& name) {
  std::unique_ptr<MCSubtargetInfo> info(
      ptxTarget().createMCSubtargetInfo(Triple(ptxTriple), "", ""));
  std::vector<std::pair<unsigned, std::string>> known;
  for (const SubtargetSubTypeKV& processor : info->getAllProcessorDescriptions()) {
    StringRef rest = processor.Key;
    unsigned number = 0;
    if (rest.consume_front("sm_") && !rest.consumeInteger(10, number) &&
        number >= oldestArchitecture)
      known.emplace_back(number, processor.Key);
  }
  llvm::sort(known);
  if (is_contained(make_second_range(known), name))
    return "";
  return "unknown GPU architecture '" + name + "'; use one of " +
         join(make_second_range(known), ", ");
}

PtxBackend::PtxBackend(const Options& options) : options(options) { ptxTarget(); }

Expected<std::string> PtxBackend::compile(Module& code) const {
  TargetOptions settings;
  settings.MCOptions.AsmVerbose = false;
  std::unique_ptr<TargetMachine> machine(ptxTarget().createTargetMachine(
      Triple(ptxTriple), options.cuda.architecture, "", settings, std::nullopt, std::nullopt,
      *CodeGenOpt::getLevel(static_cast<int>(options.optLevel))));
  code.setTargetTriple(machine->getTargetTriple());
  code.setDataLayout(machine->createDataLayout());
  if (Error error = linkLibdevice(code, options.cuda.libdevice))
    return error;
  // Tiles are already expanded, and ptxas unrolls what else is worth it.
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = false;
  tuning.LoopInterleaving = tuning.LoopUnrolling = false;
  return optimizeAndEmit(code, *machine, tuning, CodeGenFileType::AssemblyFile);
}

} // namespace irfarm::compiler
