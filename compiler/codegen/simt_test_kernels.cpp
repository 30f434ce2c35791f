#include "compiler/codegen/simt_test_kernels.h"

#include "compiler/codegen/host_backend.h"
#include "compiler/codegen/simt_backend.h"
#include "compiler/link/link.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

namespace irfarm::compiler {
namespace {

constexpr const char* opening = R"(
target triple = "nvptx64-nvidia-cuda"
@tile = internal addrspace(3) global [64 x i32] undef, align 4
@huge = internal addrspace(3) global [49153 x i8] undef
declare float @__nv_erff(float)
declare float @__nv_j0f(float)
define internal void @forever() {
  call void @forever()
  ret void
}
define internal i32 @thread() {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %tid
}
define ptx_kernel void @k(ptr addrspace(1) noalias align 16 %data, ptr addrspace(1) %fault,
                          ptr addrspace(1) %scratch, i64 %size) "target-cpu"="sm_80" {
  %tid = call i32 @thread()
  %mine = getelementptr inbounds i32, ptr addrspace(1) %data, i32 %tid
  %slot = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %tid
)";

void require(llvm::Error error) {
  if (error)
    throw std::runtime_error(llvm::toString(std::move(error)));
}

template <typename T>
T require(llvm::Expected<T> value) {
  require(value.takeError());
  return std::move(*value);
}

} // namespace

module::ModuleT simtModule(const std::string& body, std::uint32_t threads) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  auto code = llvm::parseAssemblyString(opening + body + "\nret void\n}", problem, context);
  if (!code)
    throw std::runtime_error((problem.getMessage() + ": " + problem.getLineContents()).str());
  require(retargetForSimt(*code));
  if (llvm::verifyModule(*code, &llvm::errs()))
    throw std::runtime_error("the rewritten code is invalid");

  module::ModuleT module;
  HostBackend backend(2);
  backend.describe(module);
  module.target = "simt";
  std::string object = require(backend.compile(*code));
  module.image = require(linkSharedObject({&object, 1}));
  module::KernelT& kernel = *module.kernels.emplace_back(std::make_unique<module::KernelT>());
  kernel.name = "k";
  kernel.outputs = 1;
  kernel.grid = {{0, 1}};
  kernel.threads = threads;
  return module;
}

Words launchOn(runtime::Device& device, runtime::Queue queue, Words words,
               std::uint64_t workgroups) {
  std::span bytes(reinterpret_cast<std::uint8_t*>(words.data()), words.size() * sizeof words[0]);
  runtime::BufferRef buffer = device.allocate(bytes.size());
  device.upload(queue, bytes, buffer, 0);
  device.launch(queue, {0, {&buffer, 1}, {&workgroups, 1}, "here"});
  device.download(queue, buffer, 0, bytes);
  device.synchronize(device.record(queue));
  return words;
}

} // namespace irfarm::compiler
